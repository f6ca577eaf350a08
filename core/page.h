/* One page of a list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/problem.h"
#include "core/base/text.h"

struct page {
    const char *after; /* the sort key that the last page ended on, or NULL */
    int64_t limit;
    const char *next; /* set by the list: `after` for the next page, or NULL at the end */
};

/* Lists read one row past the limit. If that row was there, this takes it off `count`, and the list
 * must set `next` from its last row. */
static inline bool page_overflowed(const struct page *page, size_t *count)
{
    if ((int64_t)*count <= page->limit)
        return false;
    *count = (size_t)page->limit;
    return true;
}

/* For lists sorted by a number. On the first page, `after` keeps its value. */
MUST_USE const struct problem *page_after_number(const void *ctx, const struct page *page,
                                                 int64_t *after);
const char *page_number(const void *ctx, int64_t number);

const struct problem *page_bad_cursor(const void *ctx);
