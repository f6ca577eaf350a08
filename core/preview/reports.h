/* What the agent is told about a port: the replies to serve and to a request for the logs. */
#pragma once

#include "core/preview/ports.h"
#include "core/signals.h"

/* How long a report waits for a rev to load, unless the caller says. */
enum {
    LOAD_WAIT_MS = 2000
};

/* Whether a host is about to load the port's newest rev, and so a report should wait for it.
 * `patience` is how long after the rev's publication that can still be hoped for. */
MUST_USE const struct problem *report_is_awaited(struct scope *scope, const char *project,
                                                 int64_t port, int64_t patience, bool *awaited,
                                                 struct watch *watch);

/* Neither says that there are no errors unless the page has run. */
MUST_USE const struct problem *report_serve(struct scope *scope, const char *project, int64_t port,
                                            struct json **report);
MUST_USE const struct problem *report_logs(struct scope *scope, const char *project, int64_t port,
                                           int64_t since, struct json **report);
