/* The rate limit of ingest keys. It lives in the store, so every process sees the same. A key may
 * send a minute's worth at once, and earns it back evenly. */
#pragma once

#include "core/keys.h"

/* Whether the key could send `count` errors now. It only reads. */
MUST_USE const struct problem *allowance_check(struct scope *scope, const struct key *key,
                                               size_t count);

/* Checks and charges, in a write transaction. */
MUST_USE const struct problem *allowance_spend(struct scope *scope, const struct key *key,
                                               size_t count);
