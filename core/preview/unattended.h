/* The API's side of the unattended browser: asking the worker to open a preview as a host. */
#pragma once

#include "core/base/scope.h"

/* Raised when there is something new for the worker's browser to do. */
#define TOPIC_BROWSER INT64_C(7)

/* How long a person's browser has to do the work before ours does it. */
enum {
    HOSTS_HEAD_START_MS = 1000
};

/* The page on the app host that the browser puts the embed element into. */
#define UNATTENDED_PAGE_PATH "/.saferoom/unattended"

/* Makes this worker the one that runs browsers, for as long as the returned descriptor is open.
 * Returns -1 if another is. */
int unattended_take_duty(struct scope *scope);

/* NULL if a worker stands ready to open browsers, else why not. */
const char *unattended_unavailable(struct scope *scope);

struct unattended_page {
    bool coming; /* open, or about to be */
    int64_t due_at;
    int64_t used_at;
    const char *failure; /* why the browser could not start, or was closed */
    int64_t failed_rev;
};

struct unattended_page unattended_page(struct scope *scope, int64_t project_id, int64_t port);

/* Asks for the page to be opened at `due_at`, unless the work is done by then, and keeps an open
 * one from going idle. Does nothing if the browser is unavailable. */
MUST_USE const struct problem *unattended_want(struct scope *scope, int64_t project_id,
                                               int64_t port, int64_t due_at);
