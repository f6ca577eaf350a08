/* Stores a batch of errors. */
#pragma once

#include "core/errors/batch.h"
#include "core/keys.h"

struct intake_order {
    const struct key *key;
    const struct error_batch *batch;
    const char *idempotency_key; /* may be NULL */
    struct bytes body;           /* what must be the same if that key comes again */
};

/* Gives an id for each entry. A large batch takes several short transactions, so a failure can
 * leave its first part stored; sent again with its idempotency key, it goes on from there. */
MUST_USE const struct problem *intake_store(struct scope *scope, const struct intake_order *order,
                                            const int64_t **ids);
