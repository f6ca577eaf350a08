/* How workers share the queue. A running run names the one worker that may write to it. That ends
 * when the run does, or when another worker takes it over after its heartbeats have stopped. */
#pragma once

#include "core/diagnosis/runs.h"

/* Takes over abandoned runs, fails overdue ones, and claims queued ones while there is room. */
MUST_USE const struct problem *leases_collect(struct scope *scope, int64_t worker_id);

/* The worker's run that has waited longest to take a step, or 0. */
int64_t lease_find_ready(struct scope *scope, int64_t worker_id);

/* Whether the worker holds the run, with the call `in_flight`, or with none if that is NULL. */
bool lease_is_held(struct scope *scope, int64_t worker_id, int64_t run_id, const char *in_flight);

/* The first call in every transaction in which a worker writes to a run. Fails with
 * PROBLEM_CONFLICT unless lease_is_held(), and reads `run` afresh. */
MUST_USE const struct problem *lease_check(struct scope *scope, int64_t worker_id,
                                           const char *in_flight, struct run *run);

/* The heartbeat: of the worker, and of all its runs. */
MUST_USE const struct problem *leases_renew(struct scope *scope, int64_t worker_id);

/* Lets others take, at once, each of the worker's runs that has no call in flight. */
MUST_USE const struct problem *leases_release(struct scope *scope, int64_t worker_id);

/* After the clock has moved by `step`, gives the worker's runs the time that they had left. */
MUST_USE const struct problem *leases_follow_clock(struct scope *scope, int64_t worker_id,
                                                   int64_t step);
