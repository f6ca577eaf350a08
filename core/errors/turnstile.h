/* Lets one writer of errors at a time queue for the store. So however many processes are taking
 * errors in, any other write waits behind one short transaction, not one for each of them. */
#pragma once

#include "core/base/scope.h"

typedef const struct problem *turn_work(struct scope *scope, void *state);

/* Runs `work` in a durable write transaction, once it is this caller's turn. */
MUST_USE const struct problem *turnstile_run(struct scope *scope, turn_work *work, void *state);
