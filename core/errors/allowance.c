#include "core/errors/allowance.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/clock.h"
#include "sql/store.h"

/* `debt` is how long, in milliseconds, the key would then take to earn back all that it has sent.
 */
static const struct problem *check(struct scope *scope, const struct key *key, size_t count,
                                   double *debt)
{
    int64_t limit = scope->config->errors_per_minute;
    double paid_at = 0;

    if ((int64_t)count > limit)
        return problem_new(scope, PROBLEM_TOO_LARGE, "too_many_errors",
                           "These %zu errors are more than errors.per_minute, which is %" PRId64
                           ". Send them in parts.",
                           count, limit);
    store_get(scope, Q_error_allowance, IN(key->id), OUT(&paid_at));
    *debt = fmax(paid_at - (double)scope->now, 0) + (double)count * MINUTE_MS / (double)limit;
    if (*debt < MINUTE_MS + 0.01)
        return NULL;

    struct problem *problem = problem_new(
        scope, PROBLEM_TOO_OFTEN, "rate_limited",
        "This key may send %" PRId64 " errors a minute (errors.per_minute). Nothing was stored. "
        "Wait for Retry-After, and send it again.",
        limit);

    problem->retry_after_seconds = (int64_t)ceil((*debt - MINUTE_MS) / SECOND_MS);
    return problem;
}

const struct problem *allowance_check(struct scope *scope, const struct key *key, size_t count)
{
    return key->role == ROLE_INGEST ? check(scope, key, count, &(double){0}) : NULL;
}

const struct problem *allowance_spend(struct scope *scope, const struct key *key, size_t count)
{
    double debt = 0;

    if (key->role != ROLE_INGEST)
        return NULL;
    TRY(check(scope, key, count, &debt));
    store_run(scope, Q_error_allowance_set, IN(key->id, (double)scope->now + debt));
    return NULL;
}
