/* A run's events: all that it did, and all that it needs to go on after a crash. A step is finished
 * once there is an event whose key is the step's own, and no key can be recorded twice. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"

struct event {
    int64_t seq;
    const char *key;
    const char *type;
    const char *step; /* NULL for an event of the run as a whole */
    int64_t attempt;
    int64_t at;
    int64_t duration;
    int64_t kept_from;
    const struct json *data; /* an object with the members of this type, or NULL */
};

struct trail {
    struct event *events;
    size_t count;
    bool is_damaged; /* the data of an event could not be read, and is empty here */
};

/* Appends `event`, at the present time. */
void trail_record(struct scope *scope, int64_t run_id, const struct event *event);

MUST_USE const struct problem *trail_since(struct scope *scope, int64_t run_id, int64_t seq,
                                           struct trail *trail);

/* Only the events that end an attempt at a step: evidence, model_reply and step_failed. */
MUST_USE const struct problem *trail_outcomes(struct scope *scope, int64_t run_id,
                                              struct trail *trail);

/* The event that finished `step`, or NULL. */
const struct event *trail_find(const struct trail *trail, const char *step);

/* Counts from 1, and only failures use one up. */
int64_t trail_next_attempt(const struct trail *trail, const char *step);

/* The key of an event within one attempt, such as "model:2/request:1". */
const char *trail_attempt_key(const void *ctx, const char *step, const char *what, int64_t attempt);

struct json *event_to_json(const void *ctx, const struct event *event);
