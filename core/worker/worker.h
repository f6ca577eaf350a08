/* The worker: everything that outlives a request. Each duty has a thread of its own. */
#pragma once

#include "core/base/scope.h"

struct model;
struct worker;

/* Runs every duty until SIGTERM or SIGINT, or until the launcher is killed, which is a problem.
 * Then waits for each to return. `model` may be NULL. `launcher` takes orders for browsers
 * (core/browser/launcher.h), or is -1. */
MUST_USE const struct problem *worker_run(const void *ctx, const struct config *config,
                                          const struct model *model, int launcher);

const struct config *worker_config(const struct worker *worker);
const struct model *worker_model(const struct worker *worker);
int worker_launcher(const struct worker *worker);
bool worker_is_stopping(const struct worker *worker);

/* Sleeps for `duration` milliseconds. Returns false, at once, if the worker is stopping. */
bool worker_rest(struct worker *worker, int64_t duration);

/* The duties. Each returns only once the worker is stopping. */
void duty_browse(struct worker *worker);
void duty_diagnose(struct worker *worker);
void duty_keep_cache(struct worker *worker);
void duty_sweep(struct worker *worker);
void duty_warm_pools(struct worker *worker);
