/* The thread that carries every call to the model. It never writes to the store, so no writer can
 * hold it up, and it aborts a call as soon as the run is no longer waiting for it. */
#pragma once

#include "core/diagnosis/call.h"

/* `store` is for the thread's own use. talloc_free() stops the thread. */
struct calls *calls_start(const void *ctx, const struct config *config, struct store *store,
                          const struct model *model, int64_t worker_id);

void calls_add(struct calls *calls, struct call *call);

/* A call that has ended, to be freed by the caller, or NULL. RUNS_TOPIC is raised for each. */
struct call *calls_take(struct calls *calls);

/* Whether every call that was added has been taken. */
bool calls_are_done(const struct calls *calls);
