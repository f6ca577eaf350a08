#include "core/operate/shrink.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/expiry.h"

enum {
    SPARE_BYTES = 8 << 20,
    SPARE_PERCENT = 10,
    STEP_PAGES = 512,
    STEP_MS = 10
};

static bool has_too_much_room(struct scope *scope)
{
    int64_t spare = 0;
    int64_t size = 0;

    store_get(scope, Q_store_free_bytes, NULL, OUT(&spare, &size));
    return spare > SPARE_BYTES && spare > size / 100 * SPARE_PERCENT;
}

static bool shrink_some(struct scope *scope, const void *unused)
{
    int64_t deadline = clock_steady() + STEP_MS;
    int pages = 0;

    (void)unused;
    if (!has_too_much_room(scope))
        return false;

    struct rows *rows = store_rows(scope, Q_store_shrink, NULL);

    while (rows_next(rows, NULL) && ++pages < STEP_PAGES && clock_steady() < deadline)
        continue;
    talloc_free(rows);
    return pages > 0;
}

/* The file itself is cut when the log is next moved into it. */
const struct problem *shrink_sweep(struct scope *scope)
{
    if (!has_too_much_room(scope))
        return store_outcome(scope, NULL);
    TRY(expiry_repeat(scope, shrink_some, NULL));
    store_scrub(scope);
    return NULL;
}
