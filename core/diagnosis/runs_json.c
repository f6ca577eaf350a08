#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/diagnosis/endings.h"
#include "core/diagnosis/runs.h"
#include "core/errors/groups.h"
#include "sql/store.h"

static const char *optional_id(const void *ctx, int64_t id)
{
    return id ? id_format(ctx, id) : NULL;
}

static struct json *subject_to_json(struct scope *scope, const struct run *run)
{
    struct json *json = json_object(scope);
    struct group group;

    JSON_SET(json, "kind", run->subject_kind);
    JSON_SET(json, "title", group_find(scope, run->subject.group_id, &group) ? group.title : NULL);
    JSON_SET(json, "error_id", optional_id(json, run->subject.error_id));
    JSON_SET(json, "group_id", optional_id(json, run->subject.group_id));
    JSON_SET(json, "from", clock_format(json, run->subject.from));
    JSON_SET(json, "to", clock_format(json, run->subject.to));
    return json;
}

static const char *describe_wait(const struct scope *scope, int64_t worker_seen_at)
{
    if (!worker_seen_at)
        return "No worker has been seen yet. Start `saferoom worker`.";
    if (scope->now - worker_seen_at < scope->config->run_lease)
        return "Waiting for a worker to take it.";
    return text_format(scope, "No worker has been seen since %s. Start `saferoom worker`.",
                       clock_format(scope, worker_seen_at));
}

static void add_worker_sighting(struct scope *scope, struct json *json)
{
    int64_t seen_at = 0;

    store_get(scope, Q_worker_sighting_get, NULL, OUT(&seen_at));
    JSON_SET(json, "worker_seen_at", json_of_time(json, seen_at));
    JSON_SET(json, "notice", describe_wait(scope, seen_at));
}

struct json *run_to_json(struct scope *scope, const struct run *run)
{
    struct json *json = json_object(scope);
    struct usage tokens = {.input = run->input_tokens, .output = run->output_tokens};
    bool waiting = text_equal(run->phase, "waiting_to_retry");
    const struct json *diagnosis = NULL;

    if (run->diagnosis.length && json_parse(json, run->diagnosis, &diagnosis))
        diagnosis = NULL;
    JSON_SET(json, "id", id_format(json, run->id));
    JSON_SET(json, "status", run->status);
    JSON_SET(json, "phase", run->phase);
    JSON_SET(json, "step", run->step);
    JSON_SET(json, "attempt", run->attempt);
    JSON_SET(json, "subject", subject_to_json(scope, run));
    JSON_SET(json, "question", run->question);
    JSON_SET(json, "retry_of", optional_id(json, run->retry_of));
    JSON_SET(json, "created_at", json_of_time(json, run->created_at));
    JSON_SET(json, "started_at", json_of_time(json, run->started_at));
    JSON_SET(json, "finished_at", json_of_time(json, run->finished_at));
    JSON_SET(json, "heartbeat_at", json_of_time(json, run->heartbeat_at));
    JSON_SET(json, "deadline_at", json_of_time(json, run->deadline_at));
    JSON_SET(json, "retry_at", json_of_time(json, waiting ? run->wake_at : 0));
    JSON_SET(json, "tokens", usage_to_json(json, tokens));
    JSON_SET(json, "token_budget", scope->config->run_tokens);
    JSON_SET(json, "error", failure_to_json(json, run->error_code, run->error_message));
    JSON_SET(json, "diagnosis", diagnosis);
    if (text_equal(run->status, "queued"))
        add_worker_sighting(scope, json);
    return json;
}
