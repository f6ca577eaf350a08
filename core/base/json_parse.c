/* Built on yajl's callbacks, because its own tree recurses without limit and cuts strings at NUL.
 */
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "core/base/json.h"
#include "core/base/memory.h"

struct parser {
    const void *ctx;
    bool lenient;
    const struct json *root;
    struct json *open[JSON_MAX_DEPTH];
    size_t depth;
    size_t values;
    const char *name;
    const struct problem *problem;
};

static int add(struct parser *parser, const struct json *value)
{
    if (++parser->values > JSON_MAX_VALUES) {
        parser->problem =
            problem_new(parser->ctx, PROBLEM_TOO_LARGE, "json_too_large",
                        "The JSON holds more than %d values. Send it in parts.", JSON_MAX_VALUES);
        return 0;
    }
    if (parser->depth)
        json_add(parser->open[parser->depth - 1], parser->name, value);
    else
        parser->root = value;
    parser->name = NULL;
    return 1;
}

static int on_null(void *state)
{
    return add(state, json_of_json(NULL, NULL));
}

static int on_boolean(void *state, int value)
{
    struct parser *parser = state;

    return add(parser, json_of_boolean(parser->ctx, value));
}

static int on_number(void *state, const char *digits, size_t length)
{
    struct parser *parser = state;
    const char *text = text_copy(parser->ctx, digits, length);
    int64_t integer;

    return add(parser, text_to_integer(text, &integer)
                           ? json_of_integer(parser->ctx, integer)
                           : json_of_real(parser->ctx, strtod(text, NULL)));
}

static int on_string(void *state, const unsigned char *data, size_t length)
{
    struct parser *parser = state;
    struct bytes string = {(const char *)data, length};

    /* The input is valid UTF-8, but an escaped lone surrogate is not once decoded. */
    if (utf8_is_valid(string))
        string.data = text_copy(parser->ctx, string.data, length);
    else
        string = bytes_of(text_from_bytes(parser->ctx, string));
    return add(parser, json_of_bytes(parser->ctx, string));
}

static int on_name(void *state, const unsigned char *data, size_t length)
{
    struct parser *parser = state;

    parser->name = text_from_bytes(parser->ctx, (struct bytes){(const char *)data, length});
    return 1;
}

static int open_container(struct parser *parser, struct json *container)
{
    if (parser->depth == JSON_MAX_DEPTH) {
        parser->problem =
            problem_new(parser->ctx, PROBLEM_INVALID, "json_too_deep",
                        "The JSON is nested more than %d deep. Flatten it.", JSON_MAX_DEPTH);
        return 0;
    }
    if (!add(parser, container))
        return 0;
    parser->open[parser->depth++] = container;
    return 1;
}

static int on_object_start(void *state)
{
    struct parser *parser = state;

    return open_container(parser, json_object(parser->ctx));
}

static int on_array_start(void *state)
{
    struct parser *parser = state;

    return open_container(parser, json_array(parser->ctx));
}

/* By name, then by place in the object. */
static int compare_members(const void *a, const void *b)
{
    const struct json_member *first = *(const struct json_member *const *)a;
    const struct json_member *second = *(const struct json_member *const *)b;
    int order = strcmp(first->name, second->name);

    return order ? order : (first > second) - (first < second);
}

/* Keeps only the last member of each name. Returns a name that was repeated, or NULL. */
static const char *drop_repeats(struct json *object)
{
    if (object->count < 2)
        return NULL;

    struct json_member **sorted = NEW_ARRAY(object, struct json_member *, object->count);
    const char *repeated = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < object->count; i++)
        sorted[i] = &object->members[i];
    qsort((void *)sorted, object->count, sizeof(*sorted), compare_members);
    for (size_t i = 1; i < object->count; i++) {
        if (strcmp(sorted[i - 1]->name, sorted[i]->name) == 0) {
            repeated = sorted[i]->name;
            sorted[i - 1]->value = NULL;
        }
    }
    talloc_free((void *)sorted);
    for (size_t i = 0; i < object->count; i++)
        if (object->members[i].value)
            object->members[kept++] = object->members[i];
    object->count = kept;
    return repeated;
}

static int on_object_end(void *state)
{
    struct parser *parser = state;
    const char *repeated = drop_repeats(parser->open[--parser->depth]);

    if (repeated && !parser->lenient)
        parser->problem = problem_new(parser->ctx, PROBLEM_INVALID, "invalid_json",
                                      "The name \"%s\" appears twice in one JSON object. Keep one.",
                                      text_excerpt(parser->ctx, repeated));
    return !parser->problem;
}

static int on_array_end(void *state)
{
    ((struct parser *)state)->depth--;
    return 1;
}

static const struct problem *syntax_problem(const void *ctx, yajl_handle yajl, size_t offset)
{
    char *message = (char *)yajl_get_error(yajl, 0, NULL, 0);
    const struct problem *problem =
        problem_new(ctx, PROBLEM_INVALID, "invalid_json", "The JSON is broken at byte %zu: %.*s",
                    offset, (int)strcspn(message, "\n"), message);

    yajl_free_error(yajl, (unsigned char *)message);
    return problem;
}

static const struct problem *parse(const void *ctx, struct bytes text, bool lenient,
                                   const struct json **value)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object_start,
        .yajl_map_key = on_name,
        .yajl_end_map = on_object_end,
        .yajl_start_array = on_array_start,
        .yajl_end_array = on_array_end,
    };
    struct parser parser = {.ctx = ctx, .lenient = lenient};
    size_t bom = utf8_bom_length(text);

    /* yajl's own check passes overlong forms. */
    if (!utf8_is_valid(text))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_json",
                           "The JSON is not valid UTF-8. Encode it as UTF-8.");

    yajl_handle yajl = must(yajl_alloc(&callbacks, NULL, &parser));

    yajl_config(yajl, yajl_dont_validate_strings, 1);

    yajl_status status =
        yajl_parse(yajl, (const unsigned char *)text.data + bom, text.length - bom);
    size_t offset = bom + yajl_get_bytes_consumed(yajl);

    /* yajl would take an unclosed string after the value for the end. No string holds this. */
    if (status == yajl_status_ok && parser.root && !parser.depth)
        status = yajl_parse(yajl, (const unsigned char *)"\n", 1);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(yajl);
    if (status == yajl_status_error)
        parser.problem = syntax_problem(ctx, yajl, offset);
    yajl_free(yajl);
    *value = parser.root;
    return parser.problem;
}

const struct problem *json_parse(const void *ctx, struct bytes text, const struct json **value)
{
    return parse(ctx, text, false, value);
}

const struct problem *json_parse_lenient(const void *ctx, struct bytes text,
                                         const struct json **value)
{
    return parse(ctx, text, true, value);
}
