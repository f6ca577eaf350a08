/* Diagnosis runs, as their callers see them. The worker's side is in leases.h and steps.h. */
#pragma once

#include "core/diagnosis/evidence.h"
#include "core/page.h"

/* The topic, for core/signals.h, that is raised when a worker may have something to do. */
#define RUNS_TOPIC INT64_C(1)

struct run {
    int64_t id;
    const char *status;
    const char *phase; /* NULL unless it is running */
    const char *step;  /* the present step, or the last */
    int64_t attempt;
    const char *subject_kind;
    struct subject subject;
    const char *question;
    int64_t retry_of;
    int64_t created_at;
    int64_t started_at;
    int64_t finished_at;
    int64_t deadline_at;
    int64_t wake_at;
    int64_t heartbeat_at;
    const char *in_flight;
    int64_t input_tokens;
    int64_t output_tokens;
    const char *error_code;
    const char *error_message;
    struct bytes diagnosis; /* JSON */
};

struct runs {
    struct run *items;
    size_t count;
};

struct run_caller {
    int64_t key_id;
    /* May be NULL. The same order under it again gives the first run, and another is refused. */
    const char *idempotency_key;
};

struct run_order {
    struct subject_order subject;
    const char *question; /* may be NULL */
};

MUST_USE const struct problem *run_create(struct scope *scope, const struct run_caller *caller,
                                          const struct run_order *order, struct run *run);

/* A new run with the finished steps of a failed or cancelled one, or the retry already under way.
 */
MUST_USE const struct problem *run_retry(struct scope *scope, const struct run_caller *caller,
                                         const char *id, struct run *run);

/* The run is cancelled when this returns, with or without a worker. */
MUST_USE const struct problem *run_cancel(struct scope *scope, const char *id, struct run *run);

MUST_USE const struct problem *run_load(struct scope *scope, int64_t id, struct run *run);
MUST_USE const struct problem *run_get(struct scope *scope, const char *id, struct run *run);

/* Newest first. `statuses` has commas between its names, and is NULL for all. */
MUST_USE const struct problem *run_list(struct scope *scope, const char *statuses,
                                        struct page *page, struct runs *runs);

/* Removes some of the runs that are past diagnoses.retention. */
MUST_USE const struct problem *run_sweep(struct scope *scope);

struct json *run_to_json(struct scope *scope, const struct run *run);
