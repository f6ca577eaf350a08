#include <getopt.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "core/audit.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"

enum {
    EXIT_USAGE = 2,
    EXIT_FAILED = 3,
    EXIT_NOT_RUN = 4,
};

/* In the order of the help. */
static const struct command *const commands[] = {
    &command_dev,    &command_init,       &command_enable, &command_disable,    &command_config,
    &command_doctor, &command_worker,     &command_key,    &command_login_link, &command_audit,
    &command_backup, &command_restore,    &command_serve,  &command_preview,    &command_logs,
    &command_run_js, &command_screenshot, &command_errors, &command_diagnose,
};

enum option_kind {
    OPTION_TEXT,
    OPTION_REPEATED,
    OPTION_FLAG,
};

static const struct {
    const char *name;
    enum option_kind kind;
    size_t offset;
} known_options[] = {
    {"config", OPTION_TEXT, offsetof(struct options, config)},
    {"data", OPTION_TEXT, offsetof(struct options, data)},
    {"server", OPTION_TEXT, offsetof(struct options, server)},
    {"port", OPTION_TEXT, offsetof(struct options, port)},
    {"role", OPTION_TEXT, offsetof(struct options, role)},
    {"name", OPTION_TEXT, offsetof(struct options, name)},
    {"ttl", OPTION_TEXT, offsetof(struct options, ttl)},
    {"app-origin", OPTION_TEXT, offsetof(struct options, app_origin)},
    {"preview-origin", OPTION_TEXT, offsetof(struct options, preview_origin)},
    {"url", OPTION_TEXT, offsetof(struct options, url)},
    {"key-file", OPTION_TEXT, offsetof(struct options, key_file)},
    {"ca-file", OPTION_TEXT, offsetof(struct options, ca_file)},
    {"as", OPTION_TEXT, offsetof(struct options, as)},
    {"entry", OPTION_TEXT, offsetof(struct options, entry)},
    {"page", OPTION_TEXT, offsetof(struct options, page)},
    {"width", OPTION_TEXT, offsetof(struct options, width)},
    {"height", OPTION_TEXT, offsetof(struct options, height)},
    {"since", OPTION_TEXT, offsetof(struct options, since)},
    {"source", OPTION_TEXT, offsetof(struct options, source)},
    {"group", OPTION_TEXT, offsetof(struct options, group)},
    {"from", OPTION_TEXT, offsetof(struct options, from)},
    {"to", OPTION_TEXT, offsetof(struct options, to)},
    {"run", OPTION_TEXT, offsetof(struct options, run)},
    {"question", OPTION_TEXT, offsetof(struct options, question)},
    {"address", OPTION_TEXT, offsetof(struct options, address)},
    {"action", OPTION_TEXT, offsetof(struct options, action)},
    {"id", OPTION_TEXT, offsetof(struct options, id)},
    {"limit", OPTION_TEXT, offsetof(struct options, limit)},
    {"include", OPTION_REPEATED, offsetof(struct options, includes)},
    {"project", OPTION_REPEATED, offsetof(struct options, projects)},
    {"set", OPTION_REPEATED, offsetof(struct options, settings)},
    {"json", OPTION_FLAG, offsetof(struct options, json)},
    {"watch", OPTION_FLAG, offsetof(struct options, watch)},
    {"open", OPTION_FLAG, offsetof(struct options, open)},
    {"follow", OPTION_FLAG, offsetof(struct options, follow)},
    {"wait", OPTION_FLAG, offsetof(struct options, wait)},
    {"text", OPTION_FLAG, offsetof(struct options, text)},
    {"force", OPTION_FLAG, offsetof(struct options, force)},
    {"leaked", OPTION_FLAG, offsetof(struct options, leaked)},
    {"keep-links", OPTION_FLAG, offsetof(struct options, keep_links)},
};

/* getopt_long() returns the row of known_options, offset past every character. */
enum {
    FIRST_OPTION = 256,
    HELP_OPTION = 'h'
};

static struct option *long_options(const void *ctx, const struct command *command)
{
    struct option *list = NEW_ARRAY(ctx, struct option, COUNT(known_options) + 2);
    struct texts taken = text_split(ctx, command->takes, " ");
    size_t count = 0;

    for (size_t i = 0; i < COUNT(known_options); i++)
        if (texts_contain(taken, known_options[i].name))
            list[count++] = (struct option){
                known_options[i].name,
                known_options[i].kind == OPTION_FLAG ? no_argument : required_argument, NULL,
                FIRST_OPTION + (int)i};
    list[count] = (struct option){"help", no_argument, NULL, HELP_OPTION};
    return list;
}

static void set_option(const void *ctx, struct options *options, size_t row)
{
    void *target = (char *)options + known_options[row].offset;
    struct texts *list = target;

    if (known_options[row].kind == OPTION_TEXT)
        *(const char **)target = optarg;
    else if (known_options[row].kind == OPTION_FLAG)
        *(bool *)target = true;
    else
        APPEND(ctx, list->items, list->count, optarg);
}

/* Whether the option that getopt_long() has just read was not abbreviated. */
static bool is_spelt_out(char **argv, const char *name)
{
    const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];

    return text_starts_with(word + strlen("--"), name);
}

static const struct problem *run_command(const void *ctx, const struct command *command, int argc,
                                         char **argv)
{
    struct options options = {.config = config_default_path()};
    struct option *list = long_options(ctx, command);

    for (int found; (found = getopt_long(argc, argv, ":h", list, NULL)) != -1;) {
        if (found == HELP_OPTION) {
            fputs(command->help, stdout);
            return NULL;
        }
        if (found == '?' && optopt > 0 && optopt < FIRST_OPTION)
            return USAGE(ctx, "-%c is not an option here. See `saferoom %s --help`.", optopt,
                         command->name);
        if (found < FIRST_OPTION)
            return USAGE(ctx, "%.*s %s. See `saferoom %s --help`.",
                         (int)strcspn(argv[optind - 1], "="), argv[optind - 1],
                         found == ':' ? "needs a value" : "is not an option here", command->name);
        /* getopt_long() would take --key for --key-file, and the key would be shown as a file's
         * name. */
        if (!is_spelt_out(argv, known_options[found - FIRST_OPTION].name))
            return USAGE(ctx, "Write --%s in full. See `saferoom %s --help`.",
                         known_options[found - FIRST_OPTION].name, command->name);
        set_option(ctx, &options, (size_t)(found - FIRST_OPTION));
    }
    for (int i = optind; i < argc; i++)
        APPEND(ctx, options.arguments.items, options.arguments.count, argv[i]);
    return command->run(ctx, &options);
}

static void print_help(void)
{
    puts("Usage: saferoom COMMAND [OPTION]...\n");
    for (size_t i = 0; i < COUNT(commands); i++)
        printf("  %-10s %s\n", commands[i]->name, commands[i]->summary);
    puts("\n`saferoom COMMAND --help` says more.");
}

static const struct problem *run(const void *ctx, int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "--help";

    for (size_t i = 0; i < COUNT(commands); i++)
        if (text_equal(commands[i]->name, name))
            return run_command(ctx, commands[i], argc - 1, argv + 1);
    if (text_equal(name, "--version"))
        puts("saferoom " PACKAGE_VERSION);
    else if (text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help"))
        print_help();
    else
        return USAGE(ctx, "There is no command \"%s\". See `saferoom --help`.", name);
    return NULL;
}

static int exit_status(const struct problem *problem)
{
    if (text_equal(problem->code, "usage"))
        return EXIT_USAGE;
    if (text_equal(problem->code, "failed"))
        return EXIT_FAILED;
    return text_equal(problem->code, "no_preview_open") ? EXIT_NOT_RUN : EXIT_FAILURE;
}

/* "root", or "root (sudo by ada)". The second name is only what the environment says. */
static const char *user_name(const void *ctx)
{
    const struct passwd *user = getpwuid(getuid());
    const char *name = user ? CONCAT(ctx, user->pw_name) : text_format(ctx, "%u", getuid());
    const char *caller = getenv("SUDO_USER");

    return caller ? CONCAT(ctx, name, " (sudo by ", text_excerpt(ctx, caller), ")") : name;
}

int main(int argc, char **argv)
{
    void *ctx = must(talloc_new(NULL));
    int status = EXIT_SUCCESS;

    /* Each mode is chosen where the file is made, and the data folder itself is private. */
    umask(022);
    crypto_start();
    audit_set_user(user_name(ctx));

    const struct problem *problem = run(ctx, argc, argv);

    terminal_clear_status();
    if (!problem && (fflush(stdout) != 0 || ferror(stdout)))
        problem = problem_from_errno(ctx, "write", "the output");
    if (problem) {
        problem_log(problem);
        status = exit_status(problem);
    }
    talloc_free(ctx);
    return status;
}
