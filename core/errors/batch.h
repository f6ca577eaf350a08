/* The errors of one request, read and redacted before any lock is taken. */
#pragma once

#include "core/errors/entry.h"

enum {
    BATCH_MAX_ITEMS = 100000
};

struct rejection {
    int64_t index; /* among the items, from 0; a blank line is no item */
    const char *detail;
};

struct error_batch {
    struct entry *entries;
    size_t count;
    struct rejection *rejections;
    size_t rejection_count;
};

/* Reads an object, an array or JSON Lines. A bad item is rejected alone. */
MUST_USE const struct problem *error_batch_read(struct scope *scope, struct bytes body,
                                                struct error_batch *batch);

/* Adds an item as an entry or a rejection. `unread` is why there is no `item`, or NULL. */
MUST_USE const struct problem *error_batch_add(struct scope *scope, const void *scratch,
                                               struct error_batch *batch, const struct json *item,
                                               const struct problem *unread);

/* Takes the first line off `text`, and gives it without its line break. */
struct bytes take_line(struct bytes *text);

/* Reads JSON as loggers write it: perhaps with a repeated name, NaN, or a byte that is not UTF-8.
 */
MUST_USE const struct problem *parse_logged(const void *ctx, struct bytes text,
                                            const struct json **value);
