#include "core/errors/batch.h"

#include <ctype.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/errors/pattern.h"

enum {
    SCRATCH_BYTES = 65536
};

struct bytes take_line(struct bytes *text)
{
    const char *end = memchr(text->data, '\n', text->length);
    struct bytes line = {text->data, end ? (size_t)(end - text->data) : text->length};
    size_t taken = line.length + (end != NULL);

    *text = (struct bytes){text->data + taken, text->length - taken};
    return line;
}

static const char *in_quotes(const void *ctx, struct bytes found, const void *state)
{
    (void)state;
    return CONCAT(ctx, "\"", text_copy(ctx, found.data, found.length), "\"");
}

const struct problem *parse_logged(const void *ctx, struct bytes text, const struct json **value)
{
    /* Python writes these bare. The first branch passes over strings. */
    static struct pattern not_a_number = {
        .source = "\"(?:[^\"\\\\]++|\\\\.)*+\"?(*SKIP)(*FAIL)|NaN|-?Infinity"};
    const char *quoted = NULL;

    if (memmem(text.data, text.length, "NaN", strlen("NaN")) ||
        memmem(text.data, text.length, "Infinity", strlen("Infinity")))
        quoted = pattern_rewrite(ctx, &not_a_number, text_from_bytes(ctx, text), in_quotes, NULL);
    if (quoted)
        text = bytes_of(quoted);
    else if (!utf8_is_valid(text))
        text = bytes_of(text_from_bytes(ctx, text));
    return json_parse_lenient(ctx, text, value);
}

static const struct problem *too_many(const void *ctx)
{
    return problem_new(ctx, PROBLEM_TOO_LARGE, "too_many_errors",
                       "A request takes at most %d errors, so none was stored. Send it in parts.",
                       BATCH_MAX_ITEMS);
}

const struct problem *error_batch_add(struct scope *scope, const void *scratch,
                                      struct error_batch *batch, const struct json *item,
                                      const struct problem *unread)
{
    size_t index = batch->count + batch->rejection_count;
    struct entry entry;

    if (index == BATCH_MAX_ITEMS)
        return too_many(scope);

    const struct problem *problem = unread ? unread : entry_read(scope, scratch, item, &entry);

    if (problem)
        APPEND(scope, batch->rejections, batch->rejection_count,
               (struct rejection){(int64_t)index, CONCAT(scope, problem->detail)});
    else
        APPEND(scope, batch->entries, batch->count, entry);
    return NULL;
}

static bool is_blank(struct bytes line)
{
    for (size_t i = utf8_bom_length(line); i < line.length; i++)
        if (!isspace((unsigned char)line.data[i]))
            return false;
    return true;
}

static const struct problem *read_lines(struct scope *scope, void *scratch, struct bytes body,
                                        struct error_batch *batch)
{
    size_t count = 0;

    for (struct bytes rest = body; rest.length;)
        count += !is_blank(take_line(&rest));
    if (count > BATCH_MAX_ITEMS)
        return too_many(scope);
    while (body.length) {
        struct bytes line = take_line(&body);
        const struct json *item = NULL;

        if (is_blank(line))
            continue;

        const struct problem *unread = parse_logged(scratch, line, &item);

        TRY(error_batch_add(scope, scratch, batch, item, unread));
        talloc_free_children(scratch);
    }
    return NULL;
}

static const struct problem *read_whole(struct scope *scope, void *scratch,
                                        const struct json *whole, struct error_batch *batch)
{
    if (whole->type != JSON_ARRAY)
        return error_batch_add(scope, scratch, batch, whole, NULL);
    if (whole->count > BATCH_MAX_ITEMS)
        return too_many(scope);
    for (size_t i = 0; i < whole->count; i++) {
        TRY(error_batch_add(scope, scratch, batch, whole->members[i].value, NULL));
        talloc_free_children(scratch);
    }
    return NULL;
}

const struct problem *error_batch_read(struct scope *scope, struct bytes body,
                                       struct error_batch *batch)
{
    /* A broken array or indented object is one fault, not one for each of its lines. */
    static struct pattern document = {
        .source = "^(?:\\xef\\xbb\\xbf)?\\s*+(?:\\[\\s*+\\{|\\{\\r?\\n[ \\t])"};
    static struct pattern not_utf8 = {.source = "^(?:\\x1f\\x8b|\\xff\\xfe|\\xfe\\xff)"};
    void *scratch = must(talloc_pool(scope, SCRATCH_BYTES));
    const struct json *whole;

    *batch = (struct error_batch){0};
    if (pattern_find(&not_utf8, body, NULL))
        return problem_new(scope, PROBLEM_INVALID, "invalid_encoding",
                           "The body is gzip or UTF-16. Add \"Content-Encoding: gzip\", or save "
                           "it as UTF-8.");
    if (is_blank(body))
        return problem_new(scope, PROBLEM_INVALID, "invalid_json",
                           "The body is empty. Send an object, an array or JSON Lines.");

    const struct problem *broken = parse_logged(scope, body, &whole);

    if (!broken)
        return read_whole(scope, scratch, whole, batch);
    return pattern_find(&document, body, NULL) ? broken : read_lines(scope, scratch, body, batch);
}
