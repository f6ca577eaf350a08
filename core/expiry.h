/* Removing a backlog of any size without keeping other writers waiting. */
#pragma once

#include "sql/store.h"

/* Does a few milliseconds' work in a write transaction. Returns false once there is no more. */
typedef bool expiry_step(struct scope *scope, const void *argument);

/* Repeats `step`, each time in a transaction of its own that is not synced. After a few seconds it
 * leaves the rest to the next sweep. */
MUST_USE const struct problem *expiry_repeat(struct scope *scope, expiry_step *step,
                                             const void *argument);

/* The same, for a query that changes a limited number of rows. */
MUST_USE const struct problem *expiry_run(struct scope *scope, enum query query,
                                          const struct sql_in *in);
