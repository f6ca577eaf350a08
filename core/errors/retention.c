#include "core/errors/retention.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/errors/counts.h"
#include "core/errors/search.h"
#include "core/errors/turnstile.h"
#include "sql/store.h"

enum {
    TURN_ERRORS = 500,
    TURN_BYTES = 200000,
    TURN_RECEIPTS = 2000,
    BREATH_MS = 2,
};

#define RECEIPT_LIFE DAY_MS

/* Up to `wanted` of the errors that a query gives for `value`. */
struct quota {
    int64_t value;
    int64_t wanted;
};

struct sweep {
    struct scope *scope;
    int64_t deadline;
    int64_t surplus; /* rows over the limit */
};

/* What is still to be removed. */
struct removal {
    struct sweep *sweep;
    enum query query;
    struct quota *quotas;
    size_t quota_count;
};

static bool has_time(const struct sweep *sweep)
{
    return clock_steady() < sweep->deadline;
}

/* Takes one turn's worth of errors off the quotas. */
static struct errors choose_errors(struct scope *scope, struct removal *removal)
{
    struct errors errors = {0};
    struct rows *rows = NULL;
    struct error error;

    for (size_t bytes = 0;
         removal->quota_count && errors.count < TURN_ERRORS && bytes < TURN_BYTES;) {
        if (!rows)
            rows = store_rows(scope, removal->query, IN(removal->quotas->value));
        if (removal->quotas->wanted-- > 0 && error_next(rows, &error)) {
            APPEND(scope, errors.items, errors.count, error);
            bytes += error_size(&error);
        } else {
            TALLOC_FREE(rows);
            removal->quotas++;
            removal->quota_count--;
        }
    }
    talloc_free(rows);
    return errors;
}

static const struct problem *remove_some(struct scope *scope, void *state)
{
    struct removal *removal = state;
    struct errors errors = choose_errors(scope, removal);

    for (size_t i = 0; i < errors.count; i++) {
        store_run(scope, Q_error_delete, IN(errors.items[i].id));
        store_run(scope, Q_error_group_subtract, IN(errors.items[i].group_id));
        store_run(scope, Q_error_group_delete_empty, IN(errors.items[i].group_id));
    }
    search_remove(scope, errors);
    removal->sweep->surplus -= (int64_t)errors.count;
    return NULL;
}

static const struct problem *remove_errors(struct sweep *sweep, enum query query,
                                           struct quota *quotas, size_t count)
{
    struct removal removal = {sweep, query, quotas, count};

    while (removal.quota_count && has_time(sweep)) {
        struct scope *turn = scope_new(sweep->scope, sweep->scope->config, sweep->scope->store);

        TRY(turnstile_run(turn, remove_some, &removal));
        talloc_free(turn);
        /* The lock is not handed over: a waiting writer must wake before this takes it again. */
        clock_sleep(BREATH_MS);
    }
    return NULL;
}

/* The most rows, at least one, that every group can keep if the surplus is to go. `sizes` has the
 * largest first. */
static int64_t fair_share(const struct tallies *sizes, int64_t surplus)
{
    int64_t rows = 0;

    for (size_t i = 0; i < sizes->count; i++) {
        int64_t next = i + 1 < sizes->count ? sizes->items[i + 1].count : 1;

        rows += sizes->items[i].count;
        if (rows - next * (int64_t)(i + 1) >= surplus)
            return (rows - surplus) / (int64_t)(i + 1);
    }
    return 1;
}

static const struct problem *remove_surplus(struct sweep *sweep)
{
    struct scope *scope = sweep->scope;
    struct tallies sizes = {0};
    struct tally size;

    for (struct rows *rows = store_rows(scope, Q_error_group_sizes, NULL);
         rows_next(rows, OUT(&size.group_id, &size.count));)
        APPEND(scope, sizes.items, sizes.count, size);

    int64_t share = fair_share(&sizes, sweep->surplus);
    struct quota *quotas = NEW_ARRAY(scope, struct quota, sizes.count);
    size_t count = 0;

    for (int64_t left = sweep->surplus; left > 0 && count < sizes.count; count++) {
        int64_t over = sizes.items[count].count - share;

        quotas[count] = (struct quota){sizes.items[count].group_id, over < left ? over : left};
        left -= quotas[count].wanted;
    }
    TRY(remove_errors(sweep, Q_error_oldest_of_group, quotas, count));
    /* Any that is left means that there are more groups than rows allowed. */
    return remove_errors(sweep, Q_error_arrived_by, &(struct quota){INT64_MAX, sweep->surplus},
                         sweep->surplus > 0);
}

static const struct problem *remove_receipts(struct scope *scope, void *more)
{
    *(bool *)more |= store_run(scope, Q_error_receipt_trim,
                               IN(scope->now - RECEIPT_LIFE, TURN_RECEIPTS)) == TURN_RECEIPTS;
    return NULL;
}

const struct problem *retention_sweep(struct scope *scope, bool *more)
{
    const struct config *config = scope->config;
    struct sweep sweep = {.scope = scope, .deadline = clock_steady() + SECOND_MS};
    int64_t cutoff = scope->now - config->errors_retention;
    int64_t oldest_id = 0;

    store_get(scope, Q_error_total, NULL, OUT(&sweep.surplus));
    sweep.surplus -= config->errors_max_rows;
    if (store_get(scope, Q_error_arrived_by, IN(cutoff), NULL))
        TRY(remove_errors(&sweep, Q_error_arrived_by, &(struct quota){cutoff, INT64_MAX}, 1));
    if (sweep.surplus > 0)
        TRY(remove_surplus(&sweep));
    *more = !has_time(&sweep);

    /* Errors that came in late keep their counts for as long as they stay themselves. */
    store_get(scope, Q_error_id_range, NULL, OUT(&oldest_id));
    if (oldest_id && TIME_OF_ID(oldest_id) < cutoff)
        cutoff = TIME_OF_ID(oldest_id);
    TRY(counts_trim(scope, cutoff, config->errors_max_rows, more));
    if (store_get(scope, Q_error_receipt_any, IN(scope->now - RECEIPT_LIFE), NULL))
        return turnstile_run(scope, remove_receipts, more);
    return store_outcome(scope, NULL);
}
