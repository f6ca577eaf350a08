/* The thread that carries every call to the model. It never writes to the store, so no writer can
 * hold it up, and it aborts a call as soon as the run is no longer waiting for it. */
#pragma once

#include "core/diagnosis/model.h"

/* A talloc context with no parent, since it passes between threads. */
struct call {
    int64_t run_id;
    const char *key; /* the run's in_flight */
    int64_t turn;
    bool is_last;
    int64_t input_estimate;
    struct bytes request;

    /* Set when it has ended. */
    const char *breakage; /* why no whole reply came, or NULL if one did */
    bool is_hopeless;     /* that would happen again */
    bool was_sent;
    int64_t status;
    int64_t retry_after;
    struct buffer response; /* without the model's key, should it have been echoed */
    int64_t duration;

    void *transfer;
    struct call *next;
};

/* `store` is for the thread's own use. talloc_free() stops the thread. */
struct calls *calls_start(const void *ctx, const struct config *config, struct store *store,
                          const struct model *model, int64_t worker_id);

void calls_add(struct calls *calls, struct call *call);

/* A call that has ended, to be freed by the caller, or NULL. RUNS_TOPIC is raised for each. */
struct call *calls_take(struct calls *calls);

/* Whether every call that was added has been taken. */
bool calls_are_done(const struct calls *calls);
