#include "core/replace.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "core/base/memory.h"
#include "sql/store.h"

enum {
    LINES_NAMED = 5,
    QUOTED_CHARACTERS = 600
};

/* The first `needle` at or after `from`, or NULL. */
static const char *find(struct bytes text, const char *from, struct bytes needle)
{
    return memmem(from, text.length - (size_t)(from - text.data), needle.data, needle.length);
}

static int64_t line_of(struct bytes text, const char *place)
{
    int64_t line = 1;

    for (const char *at = text.data; (at = memchr(at, '\n', (size_t)(place - at))); at++)
        line++;
    return line;
}

static bool uses_crlf(struct bytes text)
{
    const char *end = memchr(text.data, '\n', text.length);

    return end && end > text.data && end[-1] == '\r';
}

static struct bytes with_crlf(const void *ctx, struct bytes text)
{
    struct buffer result = {.ctx = ctx};

    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\n' && (i == 0 || text.data[i - 1] != '\r'))
            buffer_add_text(&result, "\r");
        buffer_add(&result, text.data + i, 1);
    }
    return buffer_bytes(&result);
}

static struct bytes without_spaces(const void *ctx, struct bytes text)
{
    char *kept = NEW_ARRAY(ctx, char, text.length + 1);
    size_t length = 0;

    for (size_t i = 0; i < text.length; i++)
        if (!isspace((unsigned char)text.data[i]))
            kept[length++] = text.data[i];
    return (struct bytes){kept, length};
}

/* The byte that is at `index` once the white space is gone. */
static const char *nth_visible(const char *text, size_t index)
{
    while (isspace((unsigned char)*text) || index--)
        text++;
    return text;
}

/* A wrong indent is the usual cause, and then the text that would match can be quoted. */
static const struct problem *not_found(const void *ctx, const char *path, struct bytes text,
                                       struct bytes old_text)
{
    struct bytes dense = without_spaces(ctx, text);
    struct bytes wanted = without_spaces(ctx, old_text);
    const char *found = wanted.length ? find(dense, dense.data, wanted) : NULL;

    if (!found)
        return problem_new(ctx, PROBLEM_CONFLICT, "text_not_found",
                           "The old text is not in %s, so nothing changed. Read the file again, "
                           "and copy the text exactly.",
                           path);

    const char *start = nth_visible(text.data, (size_t)(found - dense.data));
    struct bytes there = {start, (size_t)(nth_visible(start, wanted.length - 1) - start) + 1};
    const char *quoted = text_shorten(ctx, text_from_bytes(ctx, there), QUOTED_CHARACTERS);

    return problem_new(ctx, PROBLEM_CONFLICT, "text_not_found",
                       "The old text differs from %s in its white space, so nothing changed. Line "
                       "%" PRId64 " has: %s",
                       path, line_of(text, start), json_encode(ctx, JSON_OF(ctx, quoted)).data);
}

static const struct problem *ambiguous(const void *ctx, const char *path, struct bytes text,
                                       struct bytes old_text, int64_t count)
{
    struct texts lines = {0};

    for (const char *at = text.data; lines.count < LINES_NAMED && (at = find(text, at, old_text));
         at += strcspn(at, "\n") + 1) {
        APPEND(ctx, lines.items, lines.count, text_format(ctx, "%" PRId64, line_of(text, at)));
        if (!strchr(at, '\n'))
            break;
    }
    return problem_new(ctx, PROBLEM_CONFLICT, "text_not_unique",
                       "The old text is in %s %" PRId64 " times (%s %s%s), so nothing changed. "
                       "Add some of the text around it, or set \"replace_all\": true.",
                       path, count, lines.count == 1 ? "line" : "lines",
                       texts_join(ctx, lines, ", "),
                       lines.count == LINES_NAMED && count > LINES_NAMED ? ", ..." : "");
}

static struct bytes substitute(const void *ctx, struct bytes text,
                               const struct replace_order *order)
{
    struct buffer result = {.ctx = ctx};
    const char *rest = text.data;

    for (const char *at; (at = find(text, rest, order->old_text));
         rest = at + order->old_text.length) {
        buffer_add(&result, rest, (size_t)(at - rest));
        buffer_add(&result, order->new_text.data, order->new_text.length);
    }
    buffer_add(&result, rest, text.length - (size_t)(rest - text.data));
    return buffer_bytes(&result);
}

static const struct problem *check_places(struct scope *scope, const struct replace_order *order,
                                          struct bytes text, struct replace_result *result)
{
    const char *first = find(text, text.data, order->old_text);
    int64_t growth = (int64_t)order->new_text.length - (int64_t)order->old_text.length;

    if (!first)
        return not_found(scope, order->path, text, order->old_text);
    *result = (struct replace_result){.line = line_of(text, first)};
    for (const char *at = first; at; at = find(text, at + order->old_text.length, order->old_text))
        result->count++;
    if (result->count > 1 && !order->everywhere)
        return ambiguous(scope, order->path, text, order->old_text, result->count);
    if ((int64_t)text.length + result->count * growth > scope->config->file_size)
        return problem_new(scope, PROBLEM_TOO_LARGE, "file_too_large",
                           "%s would be larger than limits.file_size, which is %s, so nothing "
                           "changed.",
                           order->path, text_of_size(scope, scope->config->file_size));
    return NULL;
}

static const struct problem *replace(struct scope *scope, struct replace_order order,
                                     struct replace_result *result)
{
    struct file_order target = {.project = order.project, .path = order.path};
    struct project project;
    struct bytes text;
    struct file file;

    TRY(project_get(scope, order.project, &project));
    TRY(file_get(scope, &project, order.path, 0, &file));
    TRY(content_read(scope, &file.content, &text));
    if (uses_crlf(text)) {
        struct bytes old_text = with_crlf(scope, order.old_text);

        /* A file may mix its line ends. */
        if (find(text, text.data, old_text)) {
            order.old_text = old_text;
            order.new_text = with_crlf(scope, order.new_text);
        }
    }
    TRY(check_places(scope, &order, text, result));
    return file_write(scope, &target, substitute(scope, text, &order), &result->write);
}

const struct problem *file_replace(struct scope *scope, const struct replace_order *order,
                                   struct replace_result *result)
{
    if (!order->old_text.length)
        return problem_new(scope, PROBLEM_INVALID, "invalid_field",
                           "The old text is empty. Give the text to replace, or write the whole "
                           "file.");
    TRY(store_begin(scope));
    return store_end(scope, replace(scope, *order, result));
}
