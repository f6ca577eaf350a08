#include "core/errors/frames.h"

#include <string.h>

#include "core/base/text.h"
#include "core/errors/pattern.h"

enum {
    LONGEST_FRAME = 500,
    MOST_FRAMES = 64,
};

/* clang-format off */
static struct pattern frame = {.source =
    "^\\s*+(?:at \\S.*(?::\\d|\\))"                   /* V8, Java, .NET, Rust */
    "|(?:\\| )?File \"[^\"]++\", line \\d"            /* Python */
    "|[^\\s@]*+@\\S+:\\d++(?::\\d++)?\\s*+$"          /* Firefox, Safari */
    "|\\S+\\.go:\\d++(?: \\+0x\\w++)?\\s*+$"
    "|(?:from )?\\S+:\\d++:in "                       /* Ruby */
    "|#\\d++ \\S+\\(\\d++\\): )"};                    /* PHP */

/* Go names the function on the line before its file. */
static struct pattern go_file = {.source = "^\\s*+\\S+\\.go:\\d"};

static struct pattern library = {.source =
    "node_modules[/\\\\]|[( ]node:|[( ]internal/|\\((?:<anonymous>|native|index \\d++)\\)"
    "|-packages[/\\\\]|[/\\\\][Ll]ib/python|<frozen |/vendor/|/gems/|/lib/ruby/|<internal:"
    "|/pkg/mod/|/go/src/(?:runtime|net|testing|database|reflect|sync)/|/rustc/|/\\.cargo/"
    "|-extension://|\\[library\\]"
    "|at (?:javax?|jakarta|jdk|sun|com\\.sun|kotlinx?|scala|android|reactor|io\\.netty|System"
    "|Microsoft|org\\.(?:springframework|apache|hibernate|eclipse|postgresql))\\."};

static struct pattern incidental = {.source =
    "^\\s++|\\s++$|\\basync |\\?[^\\s:)]*+"
    /* Folders, but for the last one if the file's own name says little. */
    "|(?<![^\\s(@\"])(?:(?![a-z_-]++[/\\\\](?:index|route|__init__)\\.)[^\\s(@\"/\\\\]*+[/\\\\])++"
    "|(?::(?:line )?\\d++)++|, line \\d++|\\(\\d++\\)|^#\\d++|\\+?0x[[:xdigit:]]++|\\$\\d++"
    "|[.-](?:[[:xdigit:]]{6,}+|(?=[a-z_-]*+[A-Z\\d])[\\w-]{8})(?=(?:\\.\\w++)?\\.m?js\\b)"
    "|(?<=at )(?:[\\w$]{1,2}\\.)?[\\w$]{1,2}(?= \\()|^[\\w$]{1,2}(?=@)"};

/* What PHP and Go print between these is each call's own arguments. */
static struct pattern arguments = {.source = "(?<=\\w)\\((?:0x|\\{|\\.\\.\\.|'|\\d++(?!\\):)|Array|Object).*"};

static struct pattern exception_type = {.source =
    "(?m)^(?:Uncaught |Exception in thread \"[^\"]*+\" |PHP Fatal error: ++Uncaught )?\\K"
    "(?:(?:[\\w$]++(?:\\.|::|\\\\)){0,20}+[A-Z][\\w$]*+(?=: |:?\\r?$| \\[\\w++\\]: )|panic(?=: ))"};
/* clang-format on */

struct outline {
    struct buffer text;
    size_t count;
};

static void add_frame(struct outline *outline, struct bytes line)
{
    const void *ctx = outline->text.ctx;
    const char *plain = text_copy(ctx, line.data, line.length);

    plain = pattern_replace(ctx, &incidental, pattern_replace(ctx, &arguments, plain, ""), "");
    plain = CONCAT(ctx, "\n", plain ? plain : "", "\n");
    if (outline->count < MOST_FRAMES && !strstr(buffer_text(&outline->text), plain)) {
        buffer_add_text(&outline->text, plain);
        outline->count++;
    }
}

/* Python names the exception last, and the others first. */
static const char *type_of(const void *ctx, const char *stack)
{
    struct bytes found;

    for (const char *at = stack; (at = strstr(at, "  File \""));)
        stack = ++at;
    if (!pattern_find(&exception_type, bytes_of(stack), &found))
        return NULL;
    return text_copy(ctx, found.data, found.length);
}

struct frames frames_read(const void *ctx, const char *stack)
{
    struct outline own = {.text.ctx = ctx};
    struct outline others = {.text.ctx = ctx};
    struct bytes previous = {stack, 0};

    for (const char *at = stack; *at; at += *at == '\n') {
        struct bytes line = {at, strcspn(at, "\n")};

        at += line.length;
        if (line.length <= LONGEST_FRAME && pattern_find(&frame, line, NULL)) {
            struct outline *outline = pattern_find(&library, line, NULL) ? &others : &own;

            if (outline == &own || !own.count) {
                if (previous.length <= LONGEST_FRAME && pattern_find(&go_file, line, NULL))
                    add_frame(outline, previous);
                add_frame(outline, line);
            }
        }
        previous = line;
    }

    const struct outline *chosen = own.count ? &own : &others;

    return (struct frames){chosen->count, own.count, chosen->count ? type_of(ctx, stack) : NULL,
                           buffer_text(&chosen->text)};
}
