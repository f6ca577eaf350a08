/* Allocation on talloc contexts. Running out of memory ends the process, so no caller checks. */
#pragma once

#include <stddef.h>
#include <talloc.h>

/* Returns `allocation`, or aborts if it is NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));

/* Returns `items` (NULL when empty) with room for one more than `count`. */
void *array_grow(const void *ctx, void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));

#define NEW(ctx, type) ((type *)must(talloc_zero(ctx, type)))
#define NEW_ARRAY(ctx, type, count) ((type *)must(talloc_zero_array(ctx, type, (unsigned)(count))))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Appends to an array that started as NULL with a count of 0. */
#define APPEND(ctx, items, count, ...)                                                             \
    do {                                                                                           \
        (items) = array_grow(ctx, items, count, sizeof(*(items)));                                 \
        (items)[count] = __VA_ARGS__;                                                              \
        (count)++;                                                                                 \
    } while (0)
