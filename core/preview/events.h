/* What viewers wait for: a short, numbered log of what has happened to a project's ports. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"

struct event {
    const char *type; /* "rev", "stop", "error" or "run_js" */
    int64_t port;
    int64_t rev;
    int64_t snippet_id;
};

/* The signals of a project: one for viewers, and one for agents that wait on what a host reports,
 * so that a busy console does not wake every viewer. */
static inline int64_t topic_of_events(int64_t project_id)
{
    return project_id;
}

static inline int64_t topic_of_reports(int64_t project_id)
{
    return project_id + 1;
}

/* Needs a write transaction, and wakes the viewers when that commits. */
void event_add(struct scope *scope, int64_t project_id, const struct event *event);

struct news {
    struct json *events;
    int64_t next;
    bool reset; /* the cursor is too old, or not from this project */
};

/* A negative `since` asks for the cursor. That and a reset give only the run_js calls that no host
 * has claimed. */
struct news events_since(struct scope *scope, int64_t project_id, int64_t since);
