#include "handlers/api/handlers.h"

#include "core/base/fields.h"
#include "core/preview/console.h"
#include "core/preview/publish.h"
#include "handlers/api/ports.h"
#include "handlers/api/waits.h"
#include "sql/store.h"

const struct problem *read_port(struct request *req, int64_t *port)
{
    const char *text = request_param(req, "port");

    if (!text_to_integer(text, port))
        return problem_new(req->scope, PROBLEM_INVALID, "invalid_field",
                           "\"%s\" is not a port. Use a number, such as %d.",
                           text_excerpt(req->scope, text), USUAL_PORT);
    return field_check_range(req->scope, "port", *port, 1, LAST_PORT);
}

static const struct problem *start_serving(struct request *req)
{
    struct serve_order order = {.project = req->project, .port = USUAL_PORT};
    int64_t wait_ms = LOAD_WAIT_MS;

    TRY(fields_read(req->scope, req->json,
                    FIELDS(OPTIONAL("dir", &order.dir), OPTIONAL("entry", &order.entry),
                           OPTIONAL("include", &order.include), OPTIONAL("wait_ms", &wait_ms),
                           OPTIONAL("port", &order.port))));
    if (request_param(req, "port"))
        TRY(read_port(req, &order.port));
    return serve_start(req, &order, wait_ms);
}

const struct problem *ports_serve(struct request *req, struct response *res)
{
    struct json *report;

    if (!req->memo->resumed)
        TRY(start_serving(req));
    TRY(serve_finish(req, res, &report));
    return res->waits ? NULL : respond_json(res, 200, report);
}

const struct problem *ports_logs(struct request *req, struct response *res)
{
    struct logs_order order = {.wait_ms = LOGS_WAIT_MS};
    struct json *report;

    TRY(read_port(req, &order.port));
    TRY(request_query_integer(req, "since", 0, INT64_MAX, &order.since));
    TRY(request_query_integer(req, "wait_ms", 0, INT64_MAX, &order.wait_ms));
    TRY(logs_finish(req, res, &order, &report));
    return res->waits ? NULL : respond_json(res, 200, report);
}

const struct problem *ports_report(struct request *req, struct response *res)
{
    struct console_report report = {.project = req->project, .load_ms = -1};
    const struct json *entries = NULL;

    TRY(read_port(req, &report.port));
    TRY(fields_read(req->scope, req->json,
                    FIELDS(REQUIRED("rev", &report.rev), OPTIONAL("entries", &entries),
                           OPTIONAL("client", &report.client), OPTIONAL("state", &report.outcome),
                           OPTIONAL("load_ms", &report.load_ms))));
    TRY(field_check_range(req->scope, "load_ms", report.load_ms, -1, INT32_MAX));
    TRY(entries_read(req->scope, entries, &report.entries));
    TRY(console_record(req->scope, &report));
    return respond_empty(res, 204);
}

const struct problem *ports_list(struct request *req, struct response *res)
{
    struct json *json = json_object(req->scope);
    struct project project;

    TRY(publish_open_project(req->scope, req->project, &project));
    TRY(store_begin_read(req->scope));
    JSON_SET(json, "ports", ports_to_json(req->scope, project.id));
    return store_end(req->scope, respond_json(res, 200, json));
}

static const struct problem *respond_port(struct request *req, struct response *res,
                                          int64_t project_id, int64_t number)
{
    struct port port;

    TRY(port_get(req->scope, project_id, number, &port));
    return respond_json(res, 200, port_to_json(req->scope, &port));
}

const struct problem *ports_read(struct request *req, struct response *res, port_reader *respond)
{
    struct project project;
    int64_t number;

    TRY(read_port(req, &number));
    TRY(publish_open_project(req->scope, req->project, &project));
    TRY(store_begin_read(req->scope));
    return store_end(req->scope, respond(req, res, project.id, number));
}

const struct problem *ports_get(struct request *req, struct response *res)
{
    return ports_read(req, res, respond_port);
}

const struct problem *ports_stop(struct request *req, struct response *res)
{
    int64_t port;

    TRY(read_port(req, &port));
    TRY(port_stop(req->scope, req->project, port));
    return respond_empty(res, 204);
}
