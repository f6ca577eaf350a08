#include "handlers/api/waits.h"

#include "core/base/fields.h"
#include "core/preview/console.h"
#include "fcgi/waiting.h"

/* Waits, if it is worth it and allowed, for a host to load the port. */
static const struct problem *await_load(struct request *req, struct response *res, int64_t port,
                                        int64_t patience, int64_t *retry_ms)
{
    struct watch watch;
    bool awaited;

    TRY(report_is_awaited(req->scope, req->project, port, patience, &awaited, &watch));
    *retry_ms = awaited ? WAITING_RETRY_MS : 0;
    if (awaited && req->scope->now < req->memo->deadline && waiting_allowed(req, WAITER_AGENT))
        return respond_later(req, res, watch);
    return NULL;
}

const struct problem *serve_start(struct request *req, const struct serve_order *order,
                                  int64_t wait_ms)
{
    TRY(waiting_limit(req, wait_ms));
    req->memo->subject = order->port;
    return serve_folder(req->scope, order);
}

const struct problem *serve_finish(struct request *req, struct response *res, struct json **report)
{
    int64_t retry_ms;

    TRY(await_load(req, res, req->memo->subject, LONGEST_WAIT_MS, &retry_ms));
    if (res->waits)
        return NULL;
    TRY(report_serve(req->scope, req->project, req->memo->subject, report));
    JSON_SET(*report, "retry_ms", retry_ms);
    return NULL;
}

static const struct problem *before_current_rev(struct request *req, int64_t number, int64_t *since)
{
    struct project project;
    struct port port;

    TRY(project_get(req->scope, req->project, &project));
    TRY(port_get(req->scope, project.id, number, &port));

    struct entries lines = console_of_rev(req->scope, &port);

    *since = port.last_line;
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].seq <= *since)
            *since = lines.items[i].seq - 1;
    return NULL;
}

const struct problem *logs_finish(struct request *req, struct response *res,
                                  const struct logs_order *order, struct json **report)
{
    int64_t patience = order->wait_ms > LOGS_WAIT_MS ? LONGEST_WAIT_MS : LOAD_WAIT_MS;
    int64_t since = order->since;
    int64_t retry_ms;

    TRY(waiting_limit(req, order->wait_ms));
    TRY(await_load(req, res, order->port, patience, &retry_ms));
    if (res->waits)
        return NULL;
    if (since == SINCE_CURRENT_REV)
        TRY(before_current_rev(req, order->port, &since));
    TRY(report_logs(req->scope, req->project, order->port, since, report));
    JSON_SET(*report, "retry_ms", retry_ms);
    return NULL;
}

/* For work that is posted to a browser, which is no use unless the caller can wait for it. */
static const struct problem *take_place(struct request *req)
{
    TRY(waiting_limit(req, LONGEST_WAIT_MS));
    if (!waiting_allowed(req, WAITER_AGENT))
        return problem_new(req->scope, PROBLEM_TOO_OFTEN, "too_many_waiting",
                           "Too many calls are waiting just now. Nothing was run: try again.");
    return NULL;
}

static bool is_last_call(struct request *req)
{
    return req->scope->now >= req->memo->deadline || !waiting_allowed(req, WAITER_AGENT);
}

const struct problem *run_js_start(struct request *req, const struct snippet_order *order)
{
    TRY(field_check_range(req->scope, "port", order->port, 0, LAST_PORT));
    TRY(take_place(req));
    return snippet_post(req->scope, order, &req->memo->subject);
}

const struct problem *run_js_finish(struct request *req, struct response *res, struct json **result)
{
    struct watch watch;

    TRY(snippet_collect(req->scope, req->project, req->memo->subject, is_last_call(req), result,
                        &watch));
    return *result ? NULL : respond_later(req, res, watch);
}

const struct problem *screenshot_start(struct request *req, const struct screenshot_order *order)
{
    TRY(take_place(req));
    return screenshot_post(req->scope, order, &req->memo->subject);
}

const struct problem *screenshot_finish(struct request *req, struct response *res,
                                        struct screenshot *shot)
{
    struct watch watch;

    TRY(screenshot_collect(req->scope, req->project, req->memo->subject, is_last_call(req), shot,
                           &watch));
    return shot->png.data ? NULL : respond_later(req, res, watch);
}
