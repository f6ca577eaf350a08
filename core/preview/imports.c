/* Just enough of JavaScript's grammar to tell code from comments, strings, templates and regular
 * expressions. */
#include "core/preview/references.h"
#include "core/preview/span.h"

#define BEFORE_AN_EXPRESSION                                                                       \
    "return typeof instanceof in of new delete void throw case do else yield await default"

enum {
    MOST_NESTING = 512
};

enum bracket {
    BRACKET_PLAIN,
    BRACKET_CONDITION, /* a statement follows it */
    BRACKET_TEMPLATE,  /* ${ */
};

struct lexer {
    struct bytes rest;
    struct bytes last; /* the word or sign before this one */
    bool after_value;  /* so a slash divides */
    enum bracket open[MOST_NESTING];
    size_t depth;
};

static void skip_blanks(struct bytes *rest)
{
    for (;;) {
        span_take_while(rest, SPAN_SPACE "\v");
        if (span_skip(rest, "//"))
            span_take_until(rest, "\r\n");
        else if (span_skip(rest, "/*"))
            span_skip_past(rest, "*/");
        else if (!span_skip(rest, "\xEF\xBB\xBF"))
            return;
    }
}

static void skip_regular_expression(struct bytes *rest)
{
    for (bool in_class = false; rest->length && !span_at(*rest, in_class ? "\n" : "/\n");) {
        if (span_at(*rest, "[]"))
            in_class = span_at(*rest, "[");
        span_take(rest, span_at(*rest, "\\") ? 2 : 1);
    }
    span_take(rest, 1);
}

static void open_bracket(struct lexer *lexer, enum bracket bracket)
{
    if (lexer->depth == MOST_NESTING)
        span_take(&lexer->rest, lexer->rest.length);
    else
        lexer->open[lexer->depth++] = bracket;
    lexer->after_value = false;
}

static void skip_template_text(struct lexer *lexer)
{
    lexer->after_value = true;
    while (lexer->rest.length && !span_skip(&lexer->rest, "`")) {
        if (span_skip(&lexer->rest, "${")) {
            open_bracket(lexer, BRACKET_TEMPLATE);
            return;
        }
        span_take(&lexer->rest, span_at(lexer->rest, "\\") ? 2 : 1);
    }
}

static void close_bracket(struct lexer *lexer, struct bytes sign)
{
    enum bracket bracket = lexer->depth ? lexer->open[--lexer->depth] : BRACKET_PLAIN;

    if (bracket == BRACKET_TEMPLATE)
        skip_template_text(lexer);
    else
        lexer->after_value = bracket == BRACKET_PLAIN && !span_at(sign, "}");
}

static struct bytes take_sign(struct lexer *lexer)
{
    bool steps = span_starts(lexer->rest, "++") || span_starts(lexer->rest, "--");
    struct bytes sign = span_take(&lexer->rest, steps ? 2 : 1);

    if (span_at(sign, "([{")) {
        open_bracket(lexer,
                     span_is(lexer->last, "if while for") ? BRACKET_CONDITION : BRACKET_PLAIN);
    } else if (span_at(sign, ")]}")) {
        close_bracket(lexer, sign);
    } else if (span_at(sign, "`")) {
        skip_template_text(lexer);
    } else if (span_at(sign, "/") && !lexer->after_value) {
        skip_regular_expression(&lexer->rest);
        lexer->after_value = true;
    } else {
        lexer->after_value = steps;
    }
    return sign;
}

/* Takes what stands between `import` or `export` and a specifier. False if none follows. */
static bool take_clause(struct bytes *rest, bool is_import)
{
    skip_blanks(rest);
    if (!is_import && !span_at(*rest, "*{"))
        return false;
    for (bool may_end = is_import; !span_at(*rest, "\"'") || !may_end; skip_blanks(rest)) {
        if (span_skip(rest, "{")) {
            for (skip_blanks(rest); rest->length && !span_skip(rest, "}"); skip_blanks(rest))
                span_at(*rest, "\"'") ? span_take_quoted(rest) : span_take(rest, 1);
            skip_blanks(rest);
            if (!span_starts(*rest, "from"))
                return false;
        }

        struct bytes word = span_take_word(rest, "$_");

        if (!word.length && !span_take_while(rest, "*,").length)
            return false;
        may_end = span_is(word, "from");
    }
    return true;
}

/* Just past the last `word` that a specifier could follow, or else the start. */
static const char *last_before_quote(struct bytes code, const char *word)
{
    const char *last = code.data;

    for (span_skip_past(&code, word); code.length; span_skip_past(&code, word)) {
        span_take_while(&code, SPAN_SPACE "\v");
        if (span_at(code, "\"'/\xEF"))
            last = code.data;
    }
    return last;
}

void references_in_module(struct bytes code, const struct reference_reader *reader)
{
    struct lexer lexer = {.rest = code};
    /* Imports mostly stand at the top, and a search is many times faster than the lexer. */
    const char *from = last_before_quote(code, "from"), *bare = last_before_quote(code, "import");
    const char *end = from > bare ? from : bare;

    for (skip_blanks(&lexer.rest); lexer.rest.data < end; skip_blanks(&lexer.rest)) {
        struct bytes word = span_take_word(&lexer.rest, "$_#");
        bool is_member = span_at(lexer.last, ".");

        if (word.length) {
            skip_blanks(&lexer.rest);
            lexer.after_value =
                is_member || !span_at(lexer.rest, "/") || !span_is(word, BEFORE_AN_EXPRESSION);
        } else if (span_at(lexer.rest, "\"'")) {
            span_take_quoted(&lexer.rest);
            lexer.after_value = true;
        } else {
            word = take_sign(&lexer);
        }
        lexer.last = word;
        if (lexer.depth || is_member || !span_is(word, "import export") || !span_at(word, "ie") ||
            !take_clause(&lexer.rest, span_at(word, "i")))
            continue;

        struct bytes specifier = span_take_quoted(&lexer.rest);

        if (specifier.length)
            reader->read(reader->state, specifier, REFERENCE_IMPORT);
    }
}
