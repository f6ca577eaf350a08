/* A search in which one repeated error does not hide the others. */
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/diagnosis/evidence_rows.h"

enum {
    NEWEST_ROWS = 200,
    RARE_GROUPS = 12,
    ROWS_OF_A_GROUP = 3,
};

static size_t count_of_group(const struct error *errors, size_t count, int64_t group_id)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        found += errors[i].group_id == group_id;
    return found;
}

static int rarest_first(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;

    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return (a->group_id > b->group_id) - (a->group_id < b->group_id);
}

/* The newest matches may all be of one flood, so this asks the rarest groups for one each. */
static const struct problem *add_rare(struct scope *scope, struct error_filter filter,
                                      struct errors *errors)
{
    struct tallies tallies = counts_read(scope, &filter);
    struct errors found;

    qsort(tallies.items, tallies.count, sizeof(*tallies.items), rarest_first);
    for (size_t i = 0; i < tallies.count && i < RARE_GROUPS; i++) {
        filter.group_id = tallies.items[i].group_id;
        if (count_of_group(errors->items, errors->count, filter.group_id))
            continue;
        TRY(error_list(scope, &filter, &(struct page){.limit = 1}, &found));
        if (found.count)
            APPEND(scope, errors->items, errors->count, found.items[0]);
    }
    return NULL;
}

const struct problem *evidence_add_matches(struct evidence_call *call,
                                           const struct error_filter *filter, int64_t limit)
{
    struct page page = {.limit = NEWEST_ROWS};
    struct errors errors;

    TRY(error_list(call->scope, filter, &page, &errors));

    bool thinned = !filter->group_id && !filter->trace_id && (int64_t)errors.count > limit;

    if (thinned && page.next)
        TRY(add_rare(call->scope, *filter, &errors));
    call_start_list(call, "errors");
    for (size_t i = 0; i < errors.count && (int64_t)call->rows->count < limit && !call->full; i++)
        if (!thinned || count_of_group(errors.items, i, errors.items[i].group_id) < ROWS_OF_A_GROUP)
            call_add_row(call, evidence_brief_error(call->scope, &errors.items[i]));
    call_end_list(call, errors.count - call->rows->count,
                  page.next ? "There are older matches too. Add words, or give an earlier \"to\"."
                            : "Add words, or give a \"group_id\" or a shorter time.");
    return NULL;
}
