/* The token accounts. A call reserves the most that it should cost, and is settled once, in the
 * transaction that records how it ended. Its day is the one on which it reserved. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"

struct usage {
    int64_t input;
    int64_t output;
    bool estimated; /* by us, since the provider gave no count */
};

struct budget {
    int64_t day; /* when it began */
    int64_t limit;
    int64_t used;
    int64_t reserved;
};

/* Today's. Call it in a transaction, or a call that settles meanwhile is counted wrongly. */
struct budget budget_get(struct scope *scope);
MUST_USE const struct problem *budget_read(struct scope *scope, struct budget *budget);

/* Sets today's limit, which cannot go below diagnoses.daily_tokens. */
MUST_USE const struct problem *budget_raise(struct scope *scope, int64_t limit,
                                            struct budget *budget);

/* Whether other runs on the same group have had all that one group may take today. */
bool budget_group_is_spent(struct scope *scope, const struct budget *budget, int64_t group_id,
                           int64_t run_id);

/* Marks the call `key` as in flight, unless today has too little left. */
bool budget_reserve(struct scope *scope, int64_t run_id, const char *key, struct usage most);

/* Ends the run's call in flight, and returns what it was charged: `usage`, or if that is NULL the
 * input that it reserved, since the provider has probably read it. */
struct usage budget_settle(struct scope *scope, int64_t run_id, const struct usage *usage);

struct json *usage_to_json(const void *ctx, struct usage usage);
struct json *budget_to_json(const void *ctx, const struct budget *budget);
