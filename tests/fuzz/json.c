/* Reading and writing JSON. */
#include "core/preview/span.h"
#include "tests/fuzz/fuzz.h"

/* RFC 8259's grammar, written plainly, as a second opinion. */

#define SPACE " \t\r\n"
#define DIGITS "0123456789"

static bool skip_exactly(struct bytes *rest, const char *text)
{
    return span_starts(*rest, text) && !memcmp(rest->data, text, strlen(text)) &&
           span_skip(rest, text);
}

static bool skip_sign(struct bytes *rest, const char *sign)
{
    span_take_while(rest, SPACE);
    return span_skip(rest, sign);
}

static bool skip_escape(struct bytes *rest)
{
    if (!skip_exactly(rest, "u"))
        return span_at(span_take(rest, 1), "\"\\/bfnrt");

    struct bytes code = span_take(rest, 4);

    return span_take_while(&code, DIGITS "abcdefABCDEF").length == 4;
}

static bool skip_string(struct bytes *rest)
{
    if (!skip_sign(rest, "\""))
        return false;
    while (rest->length && (unsigned char)*rest->data >= ' ' && *rest->data != '"')
        if (*span_take(rest, 1).data == '\\' && !skip_escape(rest))
            return false;
    return span_skip(rest, "\"");
}

static bool skip_number(struct bytes *rest)
{
    span_skip(rest, "-");
    if (!span_skip(rest, "0") && !span_take_while(rest, DIGITS).length)
        return false;
    if (span_skip(rest, ".") && !span_take_while(rest, DIGITS).length)
        return false;
    if (!span_skip(rest, "e"))
        return true;
    span_take(rest, span_at(*rest, "+-"));
    return span_take_while(rest, DIGITS).length;
}

static bool skip_value(struct bytes *rest, int depth)
{
    bool is_object = skip_sign(rest, "{");
    const char *end = is_object ? "}" : "]";

    if (span_at(*rest, "\"") && !is_object)
        return skip_string(rest);
    if (!is_object && !span_skip(rest, "["))
        return skip_exactly(rest, "null") || skip_exactly(rest, "true") ||
               skip_exactly(rest, "false") || skip_number(rest);
    if (depth == JSON_MAX_DEPTH)
        return false;
    if (skip_sign(rest, end))
        return true;
    do {
        if ((is_object && !(skip_string(rest) && skip_sign(rest, ":"))) ||
            !skip_value(rest, depth + 1))
            return false;
    } while (skip_sign(rest, ","));
    return skip_sign(rest, end);
}

static bool is_json(struct bytes text)
{
    bool is_utf8 = utf8_is_valid(text);

    span_take(&text, utf8_bom_length(text));
    return is_utf8 && skip_value(&text, 0) && span_take_while(&text, SPACE).data && !text.length;
}

static void check_tree(const struct json *value, int depth)
{
    if (value->type == JSON_STRING)
        HOLDS(utf8_is_valid(value->string) && !value->string.data[value->string.length]);
    if (value->type != JSON_OBJECT && value->type != JSON_ARRAY)
        return;
    HOLDS(depth < JSON_MAX_DEPTH);
    for (size_t i = 0; i < value->count; i++) {
        const char *name = value->members[i].name;

        HOLDS(is_text(name) && !name == (value->type == JSON_ARRAY));
        check_tree(value->members[i].value, depth + 1);
    }
}

static const struct json *through_text(const void *ctx, const struct json *value)
{
    struct bytes text = json_encode(ctx, value);

    HOLDS(is_json(text) && strlen(text.data) == text.length && !strchr(text.data, '\n'));
    HOLDS(!json_parse(ctx, text, &value));
    return value;
}

void fuzz_json(struct scope *scope, struct bytes input)
{
    const struct json *strict, *lenient;
    const struct json *string = through_text(scope, json_of_bytes(scope, input));
    const struct problem *strict_refusal = json_parse(scope, input, &strict);
    const struct problem *refusal = json_parse_lenient(scope, input, &lenient);

    HOLDS(!utf8_is_valid(input) || same_bytes(string->string, input));
    if (refusal) {
        HOLDS(strict_refusal && is_text(refusal->detail) && !text_has_control(refusal->detail));
        HOLDS(!is_json(input));
        return;
    }
    /* yajl takes these two for white space. */
    HOLDS(is_json(input) || span_holds(input, "\f") || span_holds(input, "\v"));
    HOLDS(strict_refusal ? strstr(strict_refusal->detail, "twice") != NULL
                         : same_json(scope, strict, lenient));
    check_tree(lenient, 0);
    /* The first trip may turn -0.0 into 0. */
    lenient = through_text(scope, lenient);
    HOLDS(same_json(scope, through_text(scope, lenient), lenient));
}
