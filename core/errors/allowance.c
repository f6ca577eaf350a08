#include "core/errors/allowance.h"

#include <inttypes.h>

#include "core/base/crypto.h"
#include "core/rates.h"

const struct problem *allowance_check(struct scope *scope, const struct key *key)
{
    return key->role == ROLE_INGEST ? rate_check(scope, RATE_ERRORS, id_format(scope, key->id), 1)
                                    : NULL;
}

const struct problem *allowance_spend(struct scope *scope, const struct key *key, size_t count)
{
    int64_t limit = scope->config->errors_per_minute;

    if (key->role != ROLE_INGEST)
        return NULL;
    if ((int64_t)count > limit)
        return problem_new(scope, PROBLEM_TOO_LARGE, "too_many_errors",
                           "These %zu errors are more than errors.per_minute, which is %" PRId64
                           ". Send them in parts.",
                           count, limit);
    return rate_spend(scope, RATE_ERRORS, id_format(scope, key->id), (int64_t)count);
}
