#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

void *must(void *allocation)
{
    if (!allocation) {
        fputs("saferoom: out of memory\n", stderr);
        abort();
    }
    return allocation;
}

void *array_grow(const void *ctx, void *items, size_t count, size_t item_size)
{
    if (items && talloc_get_size(items) >= (count + 1) * item_size)
        return items;
    return must(talloc_realloc_size(ctx, items, (count ? count * 2 : 4) * item_size));
}
