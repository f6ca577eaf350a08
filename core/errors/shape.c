#include "core/errors/shape.h"

#include "core/base/text.h"
#include "core/errors/pattern.h"

enum {
    SHAPE_CHARACTERS = 1000
};

/* clang-format off */
#define ANY "<\\*>"
#define MONTH "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
#define DAY "(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?"
/* The value of one of these says what happened, so it is no detail. */
#define NOT_TELLING "(?<!msg=|message=|err=|error=|reason=|cause=|event=|level=|code=|exception=)"
#define IN_QUOTES(open, close)                                                                     \
    open "(?:[^\\s" close "]*+|(?<!: .|^.)(?!(?:GET|POST|PUT|PATCH|DELETE) )[^" close "]++)" close
#define IN_BRACES(inner) "\\{(?:[^{}\"]++" inner ")*+\\}"
/* An object as a program prints it, three deep. With quotes it is JSON, which may hold a message. */
#define OBJECT IN_BRACES("|" IN_BRACES("|" IN_BRACES("")))

static struct pattern spacing = {.source = "\\xc2\\xa0 *+|[\\s\\x01-\\x1f]{2,}+|[\\x01-\\x1f]"};
static struct pattern margins = {.source = "^\\s++|(?<!\\s)\\s++$"};

/* It becomes a number, so that the URL or the word around it is still one detail. */
static struct pattern redacted = {.source = "\\[redacted\\]"};

static struct pattern details = {.source =
    "(?<=\\w=)" NOT_TELLING "(?:\"[^\"]*+\"|'[^']*+'|\\[[^\\[\\]]*+\\]|[^\\s,;()\\[\\]{}]++(?:" OBJECT ")?)"
    "|(?<=\\w)" OBJECT
    "|(?<![\\w\"'`])" NOT_TELLING "(?!\"\\w++\":)(?:" IN_QUOTES("\"", "\"") "|" IN_QUOTES("'", "'")
        "|" IN_QUOTES("`", "`") ")(?!\\w)"
    "|(?<![\\w'])[bu]'[^']*+'(?!\\w)"
    "|(?<= )[\"'][^\"']{100,}+(?<=\\xe2\\x80\\xa6)$" /* a quotation that was cut off */
    "|\\xe2\\x80[\\x98\\x9c].{1,120}?\\xe2\\x80[\\x99\\x9d]"
    "|(?<=\\[)[\\w.-]++(?:, ?[\\w.-]++)++(?=\\])|(?<=: )[\\w.-]++(?:, [\\w.-]++)++(?=\\.?$)"
    "|(?<= )[\\w-]++(?:, [\\w-]++){3,}+"
    "|(?<![\\w>])(?:[A-Za-z]:\\\\|\\\\\\\\|[~.]{0,3}/)[\\w.~%$@{-][^\\s,;\"'()\\[\\]]*(?<![:.])"
    "|(?<=\\.\\.)\\d\\w*+|\\*{3,}+|<(?:none|nil|null|unknown)>|\\(null\\)|(?<= )/(?!\\S)"
    "|(?<![\\w.])(?:"
        "[a-z][a-z\\d+]*+://[^\\s\"'<>()\\[\\]]*(?<![:.,])"
        "|(?:" DAY ",? (?:(?=\\d)|" MONTH ")|" MONTH "(?= \\d))"
        "|(?:[[:xdigit:]]{2}:){5,}+[[:xdigit:]]{2}|(?:[[:xdigit:]]{0,4}+:){2,7}+[[:xdigit:]]{1,4}+\\b(?<=\\d|\\w{4})"
        "|[\\w.+-]++@[\\w.-]*\\w"
        "|[\\w.-]++/(?:[\\w.-]++/[\\w./-]*\\w|\\.?[\\w-]++(?:\\.[\\w$-]++)++)"
        "|[\\w$-]++(?:\\.[\\w$-]++){2,}+(?=:\\d)"
        "|(?![\\w.]*(?:Error|Exception)\\b)-?(?=(?:[A-Za-z_~%+-]++\\.?)*+\\d)\\w++(?:[.~%+-]{1,2}+\\w++)*+%?"
        "|(?:[a-z][a-z_-]*+(?:(?:\\.[a-z_-]++){2,}+|\\.(?:com|net|org|dev|local|internal|lan|svc|test|example|[a-z]{2}))"
            "|(?:[\\w-]++\\.){1,6}(?:txt|log|csv|json|xml|ya?ml|pdf|png|jpe?g|zip|html?|docx?|xlsx?|conf|exe"
            "|tmp|pem|crt))(?![\\w(]|\\.\\w)"
        "|[a-z]{2,8}_(?:[a-z]*+[A-Z]){3}[A-Za-z]*+|[a-f]{8,}+\\b|localhost\\b)"};

static struct pattern units = {.source =
    ANY " (?:(?i:[nmu]?s|(?:milli|micro|nano)?sec(?:ond)?s?|min(?:ute)?s?|h|hours?|days?|bytes?"
    "|[kmgt]i?b|b|[kmg]bps|[ap]m)|UTC|GMT|[A-Z]{1,2}[SD]T|CET)\\b(?!=)(?:/s\\b)?"};

/* Wildcards with only punctuation between them are one value, or a list, perhaps cut off. */
static struct pattern runs = {.source =
    "(?:[<#$+-]|::)?" ANY "(?:(?:[ ,;:/|#_.~+-]{0,3}+|,? and )" ANY "| ?\\((?:" ANY ")?\\)|\\[" ANY "\\]| ?[\\w-]*+\\xe2\\x80\\xa6$)*+"};

/* The second and later items of a list such as "<*> is up, <*> is up". */
static struct pattern repeats = {.source =
    "(?<![^ \\[(])((?:\\S++ ){1,5}?[^\\s,;\\]]++)\\K(?:[,;]? \\1(?!\\w))++"};
/* clang-format on */

const char *shape_of(const void *ctx, const char *message)
{
    const char *start = text_shorten(ctx, message, SHAPE_CHARACTERS);
    const char *shape = pattern_replace(ctx, &margins, start, "");

    shape = pattern_replace(ctx, &spacing, shape, " ");
    shape = pattern_replace(ctx, &redacted, shape, "0");
    shape = pattern_replace(ctx, &details, shape, WILDCARD);
    shape = pattern_replace(ctx, &units, shape, WILDCARD);
    shape = pattern_replace(ctx, &runs, shape, WILDCARD);
    shape = pattern_replace(ctx, &repeats, shape, "");
    return shape ? shape : WILDCARD;
}
