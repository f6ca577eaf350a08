#include "core/page.h"

const struct problem *page_after_number(const void *ctx, const struct page *page, int64_t *after)
{
    if (page->after && !text_to_integer(page->after, after))
        return page_bad_cursor(ctx);
    return NULL;
}

const struct problem *page_bad_cursor(const void *ctx)
{
    return problem_new(ctx, PROBLEM_INVALID, "invalid_cursor",
                       "The cursor is not from this list. Send next_cursor as it came.");
}

const char *page_number(const void *ctx, int64_t number)
{
    return text_format(ctx, "%lld", (long long)number);
}
