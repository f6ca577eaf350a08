#include "core/diagnosis/trail.h"

#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "sql/store.h"

void trail_record(struct scope *scope, int64_t run_id, const struct event *event)
{
    const char *data = event->data ? json_encode(scope, event->data).data : "{}";

    store_run(scope, Q_trail_insert,
              IN(run_id, event->key, event->type, event->step, event->attempt, scope->now,
                 event->duration, data));
}

static const struct problem *read_events(struct scope *scope, struct rows *rows,
                                         struct trail *trail)
{
    struct event event = {0};
    struct bytes data = {0};

    *trail = (struct trail){0};
    while (rows_next(rows, OUT(&event.seq, &event.key, &event.type, &event.step, &event.attempt,
                               &event.at, &event.duration, &event.kept_from, &data))) {
        if (json_parse(scope, data, &event.data)) {
            event.data = json_object(scope);
            trail->is_damaged = true;
        }
        APPEND(scope, trail->events, trail->count, event);
    }
    return store_outcome(scope, NULL);
}

const struct problem *trail_since(struct scope *scope, int64_t run_id, int64_t seq,
                                  struct trail *trail)
{
    return read_events(scope, store_rows(scope, Q_trail_since, IN(run_id, seq)), trail);
}

const struct problem *trail_outcomes(struct scope *scope, int64_t run_id, struct trail *trail)
{
    return read_events(scope, store_rows(scope, Q_trail_outcomes, IN(run_id)), trail);
}

const struct event *trail_find(const struct trail *trail, const char *step)
{
    for (size_t i = 0; i < trail->count; i++)
        if (text_equal(trail->events[i].key, step))
            return &trail->events[i];
    return NULL;
}

int64_t trail_next_attempt(const struct trail *trail, const char *step)
{
    int64_t attempt = 1;

    for (size_t i = 0; i < trail->count; i++)
        attempt += text_equal(trail->events[i].step, step) &&
                   text_equal(trail->events[i].type, "step_failed");
    return attempt;
}

const char *trail_attempt_key(const void *ctx, const char *step, const char *what, int64_t attempt)
{
    return text_format(ctx, "%s/%s:%d", step, what, (int)attempt);
}

struct json *event_to_json(const void *ctx, const struct event *event)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "seq", event->seq);
    JSON_SET(json, "key", event->key);
    JSON_SET(json, "type", event->type);
    JSON_SET(json, "at", json_of_time(json, event->at));
    if (event->step) {
        JSON_SET(json, "step", event->step);
        JSON_SET(json, "attempt", event->attempt);
        JSON_SET(json, "duration_ms", event->duration);
    }
    if (event->kept_from)
        JSON_SET(json, "kept_from", id_format(json, event->kept_from));
    for (size_t i = 0; i < event->data->count; i++)
        json_add(json, event->data->members[i].name, event->data->members[i].value);
    return json;
}
