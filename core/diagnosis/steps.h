/* Moves a run on by one step. Nothing is kept between steps but the store, so any worker can take
 * the next. PROBLEM_CONFLICT means that the run is no longer this worker's, and nothing was
 * written. */
#pragma once

#include "core/diagnosis/calls.h"
#include "core/diagnosis/endings.h"

struct stepper {
    int64_t worker_id;
    const struct model *model; /* NULL for the built-in analysis */
};

/* If the step is a call to the model, sets `call`. That is then durably in flight, and must be
 * made, and its outcome recorded. */
MUST_USE const struct problem *step_take(struct scope *scope, const struct stepper *stepper,
                                         int64_t run_id, struct call **call);

/* Records how a call ended, and the diagnosis if it brought one. */
MUST_USE const struct problem *step_record_call(struct scope *scope, const struct stepper *stepper,
                                                const struct call *call);

/* Why a call that has ended brought no reply, or a failure with no code if it filled `reply`. */
struct failure call_read_reply(const void *ctx, const struct config *config,
                               const struct model *model, const struct call *call,
                               struct reply *reply);
