/* Sentry's envelopes, as its SDKs send them. */
#pragma once

#include "core/errors/batch.h"
#include "core/keys.h"

/* What to give an SDK, for an ingest key that was just made. */
const char *sentry_dsn(const struct scope *scope, const struct key *key);

struct envelope {
    const char *event_id; /* may be NULL */
    const char *secret;   /* from the header's DSN; may be NULL */
    struct bytes items;
    bool is_bare; /* `items` is one event, with no header */
};

MUST_USE const struct problem *envelope_open(const void *ctx, struct bytes body,
                                             struct envelope *envelope);

/* Older SDKs, such as Debian 12's for Python, send an event with no envelope. */
MUST_USE const struct problem *envelope_of_event(const void *ctx, struct bytes body,
                                                 struct envelope *envelope);

/* Reads the events and logs, and skips items of other types. */
MUST_USE const struct problem *envelope_read(struct scope *scope, const struct envelope *envelope,
                                             struct error_batch *batch);

/* An event, or one item of a log container, in the form that POST /errors takes. */
const struct json *sentry_event_to_line(const void *ctx, const struct json *event);
const struct json *sentry_log_to_line(const void *ctx, const struct json *log);
