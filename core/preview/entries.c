#include "core/preview/entries.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"

enum {
    MAX_TEXT_CHARACTERS = 1000,
    MAX_SOURCE_CHARACTERS = 300,
    MAX_AT_ONCE = 500,
    MAX_NUMBER = 1000000000,
    SHOWN_ENTRIES = 50,
    SHOWN_BYTES = 6000,
};

static const char *levels[] = {"log", "info", "debug", "warn", "error"};

static int64_t clamp(int64_t value, int64_t least)
{
    if (value < least)
        return least;
    return value > MAX_NUMBER ? MAX_NUMBER : value;
}

static const struct problem *read_entry(const void *ctx, const struct json *json,
                                        struct entry *entry)
{
    struct bytes source = {0};
    struct bytes text;

    TRY(fields_read(ctx, json,
                    FIELDS(REQUIRED("level", &entry->level), REQUIRED("text", &text),
                           OPTIONAL("source", &source), OPTIONAL("line", &entry->line),
                           OPTIONAL("column", &entry->column), OPTIONAL("count", &entry->count))));
    if (!texts_contain((struct texts){levels, COUNT(levels)}, entry->level))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_field",
                           "\"level\" must be log, info, debug, warn or error.");
    entry->text = text_shorten(ctx, text_from_bytes(ctx, text), MAX_TEXT_CHARACTERS);
    if (source.length)
        entry->source = text_shorten(ctx, text_from_bytes(ctx, source), MAX_SOURCE_CHARACTERS);
    entry->line = clamp(entry->line, 0);
    entry->column = clamp(entry->column, 0);
    entry->count = clamp(entry->count, 1);
    return NULL;
}

const struct problem *entries_read(const void *ctx, const struct json *json,
                                   struct entries *entries)
{
    *entries = (struct entries){0};
    if (!json)
        return NULL;
    if (json->type != JSON_ARRAY)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_field", "\"entries\" must be an array.");
    if (json->count > MAX_AT_ONCE)
        return problem_new(ctx, PROBLEM_TOO_LARGE, "too_many_entries",
                           "Send up to %d entries at once.", MAX_AT_ONCE);
    *entries = (struct entries){NEW_ARRAY(ctx, struct entry, json->count), json->count};
    for (size_t i = 0; i < json->count; i++)
        TRY(read_entry(ctx, json->members[i].value, &entries->items[i]));
    return NULL;
}

static const struct json *number_or_null(const void *ctx, int64_t number)
{
    return number ? json_of_integer(ctx, number) : NULL;
}

struct json *entry_to_json(const void *ctx, const struct entry *entry)
{
    struct json *json = json_object(ctx);

    if (entry->seq) {
        JSON_SET(json, "seq", entry->seq);
        JSON_SET(json, "rev", entry->rev);
    }
    JSON_SET(json, "level", entry->level);
    JSON_SET(json, "text", entry->text);
    JSON_SET(json, "source", entry->source);
    JSON_SET(json, "line", number_or_null(json, entry->line));
    JSON_SET(json, "column", number_or_null(json, entry->column));
    JSON_SET(json, "count", entry->count);
    return json;
}

struct json *entries_to_json(const void *ctx, struct entries entries)
{
    struct json *items = json_array_for(ctx, entries.count);

    for (size_t i = 0; i < entries.count; i++)
        JSON_PUSH(items, entry_to_json(items, &entries.items[i]));
    return items;
}

void entry_describe(struct buffer *text, const struct entry *entry)
{
    const char *rest = entry->text;

    buffer_add_text(text, entry->level);
    buffer_add_text(text, " ");
    if (entry->source) {
        buffer_add_text(text, text_printable(text->ctx, entry->source));
        if (entry->line && entry->column)
            buffer_add_format(text, ":%" PRId64 ":%" PRId64, entry->line, entry->column);
        else if (entry->line)
            buffer_add_format(text, ":%" PRId64, entry->line);
        buffer_add_text(text, " ");
    }
    do {
        size_t length = strcspn(rest, "\n");

        buffer_add_text(text, rest == entry->text ? "" : "\n  ");
        buffer_add_text(text, text_printable(text->ctx, text_copy(text->ctx, rest, length)));
        if (rest == entry->text && entry->count > 1)
            buffer_add_format(text, " (x%" PRId64 ")", entry->count);
        rest += length + (rest[length] == '\n');
    } while (*rest);
    buffer_add_text(text, "\n");
}

size_t entries_describe_latest(struct buffer *text, struct entries entries)
{
    size_t first = entries.count;

    for (size_t bytes = 0; first && entries.count - first < SHOWN_ENTRIES && bytes < SHOWN_BYTES;)
        bytes += strlen(entries.items[--first].text);
    if (first)
        buffer_add_format(text, "(%zu earlier lines are not shown)\n", first);
    for (size_t i = first; i < entries.count; i++) {
        const struct entry *entry = &entries.items[i];

        if (entry->rev && (i == first || entry->rev != entry[-1].rev))
            buffer_add_format(text, "-- rev %" PRId64 "\n", entry->rev);
        entry_describe(text, entry);
    }
    return first;
}
