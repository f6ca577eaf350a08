/* As much of a text as a small model can take at once. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/problem.h"

/* Both count from 1. A column is a character. */
struct position {
    int64_t line;
    int64_t column;
};

struct excerpt {
    struct bytes text;
    struct position next; /* where the rest starts; line 0 if there is none */
    int64_t lines;        /* in the whole text */
};

/* Takes whole lines of UTF-8 `text`, up to `limit` if that is positive, and cuts a line only if it
 * does not fit alone. */
MUST_USE const struct problem *excerpt_take(const void *ctx, struct bytes text,
                                            struct position from, int64_t limit,
                                            struct excerpt *excerpt);
