/* The operations that wait for a browser, as both REST and MCP make them.
 *
 * One that has a `start` calls it on the request's first dispatch. Each `finish` either gives its
 * result, or sets res->waits and is called again on a later dispatch (fcgi/waiting.h). */
#pragma once

#include "core/preview/reports.h"
#include "core/preview/screenshots.h"
#include "core/preview/serve.h"
#include "core/preview/snippets.h"
#include "fcgi/response.h"

enum {
    /* Long enough for a pending rev to be published, and then to load. */
    LOGS_WAIT_MS = 2 * LOAD_WAIT_MS,
    /* As `since`: from the first line of the current rev. */
    SINCE_CURRENT_REV = -1,
};

MUST_USE const struct problem *serve_start(struct request *req, const struct serve_order *order,
                                           int64_t wait_ms);
MUST_USE const struct problem *serve_finish(struct request *req, struct response *res,
                                            struct json **report);

struct logs_order {
    int64_t port;
    int64_t since;
    int64_t wait_ms;
};

MUST_USE const struct problem *logs_finish(struct request *req, struct response *res,
                                           const struct logs_order *order, struct json **report);

MUST_USE const struct problem *run_js_start(struct request *req, const struct snippet_order *order);
MUST_USE const struct problem *run_js_finish(struct request *req, struct response *res,
                                             struct json **result);

MUST_USE const struct problem *screenshot_start(struct request *req,
                                                const struct screenshot_order *order);
MUST_USE const struct problem *screenshot_finish(struct request *req, struct response *res,
                                                 struct screenshot *shot);
