/* Rate limits. A subject may spend a minute's worth at once, and earns it back evenly. The accounts
 * are in memory that all processes share, so a refusal never waits for the store or writes to it.
 */
#pragma once

#include "core/base/scope.h"

enum rate {
    RATE_SIGN_INS,         /* that failed, by client address */
    RATE_WRONG_KEYS,       /* likewise, on any other call */
    RATE_AUDITED_SIGN_INS, /* that failed, of all clients together */
    RATE_CONSOLE,          /* lines, by project */
    RATE_RUN_JS,           /* by project */
    RATE_ERRORS,           /* by ingest key */
    RATE_COUNT,
};

/* Charges `subject`, or refuses with the time to wait and charges nothing. More than a minute's
 * worth counts as a minute's. */
MUST_USE const struct problem *rate_spend(const struct scope *scope, enum rate rate,
                                          const char *subject, int64_t amount);

/* What rate_spend() would answer. */
MUST_USE const struct problem *rate_check(const struct scope *scope, enum rate rate,
                                          const char *subject, int64_t amount);

/* Charges one to the request's client, and gives `failure`, or else the limit's own problem. Only
 * failures come here, so no stranger can lock out a right key, even from the same address. */
MUST_USE const struct problem *rate_count_failure(const struct scope *scope, enum rate rate,
                                                  const struct problem *failure);
