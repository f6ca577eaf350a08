/* Lines of a preview's console: from a browser's JSON, to ours, and to text for a model. */
#pragma once

#include "core/base/json.h"

struct entry {
    int64_t seq; /* this and `rev` are 0 for what run_js printed */
    int64_t rev;
    const char *level;
    const char *text;
    const char *source;
    int64_t line;
    int64_t column;
    int64_t count;
};

struct entries {
    struct entry *items;
    size_t count;
};

/* Checks what a browser sent, which may be NULL, and cuts each text to 1,000 characters. */
MUST_USE const struct problem *entries_read(const void *ctx, const struct json *json,
                                            struct entries *entries);

struct json *entry_to_json(const void *ctx, const struct entry *entry);
struct json *entries_to_json(const void *ctx, struct entries entries);

/* "error app.js:3:9 TypeError: ... (x4)". Further lines are indented, and control characters are
 * escaped, so that a page cannot write lines that look like ours. */
void entry_describe(struct buffer *text, const struct entry *entry);

/* Describes the latest entries that fit in a short reply, and says how many came before. Returns
 * the index of the first one shown. */
size_t entries_describe_latest(struct buffer *text, struct entries entries);
