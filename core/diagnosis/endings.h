/* How steps and runs end. Each of these needs a write transaction, and a `run` that was read in
 * it. Whatever ends a call in flight also settles its tokens. */
#pragma once

#include "core/diagnosis/budget.h"
#include "core/diagnosis/runs.h"

struct failure {
    const char *code;
    const char *message; /* our own words: safe to show anywhere */
    const char *detail;  /* others' words, redacted, for the trail alone; may be NULL */
    bool transient;
    int64_t retry_after;       /* the wait that the provider asked for, or 0 */
    const struct usage *usage; /* what the call in flight cost, or NULL if that is unknown */
    int64_t duration;
};

/* Records the failure of the run's present step. A transient one is tried again later, if attempts
 * and time remain; otherwise the run fails. */
void end_attempt(struct scope *scope, const struct run *run, const struct failure *failure);

/* Fails the run wherever it stands, with its call if it has one in flight. */
void end_as_failed(struct scope *scope, const struct run *run, const char *code,
                   const char *message);
void end_as_cancelled(struct scope *scope, const struct run *run);
void end_as_succeeded(struct scope *scope, const struct run *run, const struct json *diagnosis);

/* {code, message}, or NULL if `code` is. */
struct json *failure_to_json(const void *ctx, const char *code, const char *message);
