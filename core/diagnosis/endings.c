#include "core/diagnosis/endings.h"

#include <sodium.h>

#include "core/diagnosis/trail.h"
#include "sql/store.h"

enum {
    MOST_RETRIES = 3,
    JITTER_PERCENT = 25,
};

struct json *failure_to_json(const void *ctx, const char *code, const char *message)
{
    if (!code)
        return NULL;

    struct json *json = json_object(ctx);

    JSON_SET(json, "code", code);
    JSON_SET(json, "message", message);
    return json;
}

static void finish(struct scope *scope, const struct run *run, const char *status,
                   const struct failure *failure, const char *diagnosis)
{
    struct json *data = json_object(scope);

    JSON_SET(data, "status", status);
    JSON_SET(data, "last_step", run->step);
    JSON_SET(data, "error", failure_to_json(data, failure->code, failure->message));
    trail_record(scope, run->id,
                 &(struct event){.key = "finished", .type = "finished", .data = data});
    store_run(scope, Q_run_finish,
              IN(run->id, status, scope->now, failure->code, failure->message, diagnosis));
}

static void record_failure(struct scope *scope, const struct run *run,
                           const struct failure *failure, int64_t retry_at)
{
    struct json *data = json_object(scope);

    JSON_SET(data, "error", failure_to_json(data, failure->code, failure->message));
    JSON_SET(data, "detail", failure->detail);
    JSON_SET(data, "retry_at", json_of_time(data, retry_at));
    if (run->in_flight)
        JSON_SET(data, "tokens",
                 usage_to_json(data, budget_settle(scope, run->id, failure->usage)));
    trail_record(
        scope, run->id,
        &(struct event){.key = trail_attempt_key(scope, run->step, "failure", run->attempt),
                        .type = "step_failed",
                        .step = run->step,
                        .attempt = run->attempt,
                        .duration = failure->duration,
                        .data = data});
}

/* The jitter keeps runs that failed together from coming back together. */
static int64_t wait_after(const struct scope *scope, int64_t attempt, int64_t asked)
{
    int64_t backoff = scope->config->run_retry_delay << (attempt - 1);

    backoff += backoff * randombytes_uniform(JITTER_PERCENT + 1) / 100;
    return backoff > asked ? backoff : asked;
}

void end_attempt(struct scope *scope, const struct run *run, const struct failure *failure)
{
    const char *advice = "";
    int64_t retry_at = 0;

    if (failure->transient && run->attempt > MOST_RETRIES) {
        advice =
            text_format(scope, " It was tried %d times. Retry the run later.", (int)run->attempt);
    } else if (failure->transient) {
        retry_at = scope->now + wait_after(scope, run->attempt, failure->retry_after);
        if (retry_at >= run->deadline_at) {
            advice = " The next attempt would come after the deadline. Retry the run later.";
            retry_at = 0;
        }
    }
    record_failure(scope, run, failure, retry_at);
    if (retry_at)
        store_run(scope, Q_run_set_step,
                  IN(run->id, "waiting_to_retry", run->step, run->attempt, retry_at));
    else
        finish(scope, run, "failed",
               &(struct failure){.code = failure->code,
                                 .message = CONCAT(scope, failure->message, advice)},
               NULL);
}

static void interrupt(struct scope *scope, const struct run *run, const char *status,
                      struct failure failure)
{
    int64_t called_at = 0;

    if (run->in_flight) {
        store_get(scope, Q_trail_event_time, IN(run->id, run->in_flight), OUT(&called_at));
        failure.duration = scope->now - called_at;
        record_failure(scope, run, &failure, 0);
    }
    finish(scope, run, status, &failure, NULL);
}

void end_as_failed(struct scope *scope, const struct run *run, const char *code,
                   const char *message)
{
    interrupt(scope, run, "failed", (struct failure){.code = code, .message = message});
}

void end_as_cancelled(struct scope *scope, const struct run *run)
{
    interrupt(
        scope, run, "cancelled",
        (struct failure){.code = "cancelled",
                         .message = "The run was cancelled. A retry keeps its finished steps."});
}

void end_as_succeeded(struct scope *scope, const struct run *run, const struct json *diagnosis)
{
    finish(scope, run, "succeeded", &(struct failure){0}, json_encode(scope, diagnosis).data);
}
