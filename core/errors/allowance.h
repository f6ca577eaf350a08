/* The rate limit of ingest keys. Other keys have none. */
#pragma once

#include "core/keys.h"

/* Whether the key could send one error now. */
MUST_USE const struct problem *allowance_check(struct scope *scope, const struct key *key);

/* Charges the key for `count` errors, or refuses them all. */
MUST_USE const struct problem *allowance_spend(struct scope *scope, const struct key *key,
                                               size_t count);
