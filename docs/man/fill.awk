# Makes a man page from a template, so that its facts stay where the program has them.
# The line @COMMANDS@ becomes each command's --help, and @SETTINGS@ becomes `config sample`.
# Takes the variables program, version, config and data.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    while (match(text, /`[^`]*`/))
        text = substr(text, 1, RSTART - 1) "\\fB" substr(text, RSTART + 1, RLENGTH - 2) "\\fR" \
            substr(text, RSTART + RLENGTH)
    return text ~ /^[.']/ ? "\\&" text : text
}

# mandoc wants lines of under 80 bytes.
function print_text(text,    words, count, i, line) {
    count = split(text, words, " ")
    line = ""
    for (i = 1; i <= count; i++) {
        if (line != "" && length(escape(line " " words[i])) > 70) {
            print_line(line)
            line = ""
        }
        line = line == "" ? words[i] : line " " words[i]
    }
    print_line(line)
}

# Quoted words may span lines, so `quoting` is kept from one to the next.
function print_line(line) {
    if (quoting)
        line = "`" line
    quoting = gsub(/`/, "`", line) % 2
    print escape(quoting ? line "`" : line)
}

# "Usage:" lines, and then paragraphs and "  --option ARG  meaning" rows after blank lines.
function print_help(name,    command, line, in_usage, starts) {
    print ".SS " escape(name)
    print ".nf"
    command = program " " name " --help"
    for (in_usage = 1; (command | getline line) > 0; starts = line == "") {
        if (in_usage && line == "") {
            print ".fi"
            in_usage = 0
        } else if (in_usage) {
            print "\\fB" escape(substr(line, length("Usage: ") + 1)) "\\fR"
        } else if (line ~ /^  [^ ]/ && match(substr(line, 3), /  +/)) {
            print ".TP\n\\fB" escape(substr(line, 3, RSTART - 1)) "\\fR"
            match(substr(line, 3), /  +/)
            print_text(substr(line, 2 + RSTART + RLENGTH))
        } else if (line != "") {
            if (starts)
                print ".PP"
            print_text(line)
        }
    }
    if (in_usage)
        print ".fi"
    finish(command)
}

function print_commands(    command, line, words) {
    command = program " --help"
    while ((command | getline line) > 0)
        if (line ~ /^  [a-z]/ && split(line, words, " "))
            print_help(words[1])
    finish(command)
}

# Each setting is "# Its meaning." and then "#name = 'default'", with no # if it must be given.
function print_settings(    command, line, meaning, value) {
    command = program " config sample"
    while ((command | getline line) > 0) {
        if (line ~ /^# /) {
            meaning = substr(line, 3)
        } else if (match(line, / = '/)) {
            value = substr(line, RSTART + RLENGTH)
            sub(/'$/, "", value)
            if (!sub(/^#/, "", line))
                value = "It must be given."
            else
                value = value == "" ? "Empty by default." : "By default `" value "`."
            sub(/ .*/, "", line)
            print ".TP\n.B " line
            print_text(meaning " " value)
        }
    }
    finish(command)
}

function finish(command) {
    if (close(command) != 0)
        exit 1
}

/^@COMMANDS@$/ { print_commands(); next }
/^@SETTINGS@$/ { print_settings(); next }
{
    gsub(/@VERSION@/, version)
    gsub(/@CONFIG@/, config)
    gsub(/@DATA@/, data)
    print
}
