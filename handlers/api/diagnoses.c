#include "handlers/api/handlers.h"

#include "core/base/crypto.h"
#include "core/base/fields.h"
#include "core/diagnosis/runs.h"
#include "core/diagnosis/trail.h"

static struct run_caller caller_of(const struct request *req)
{
    const char *key = request_variable(req, "HTTP_IDEMPOTENCY_KEY");

    return (struct run_caller){req->key.id, key && *key ? key : NULL};
}

static const struct problem *respond_accepted(struct response *res, const struct run *run)
{
    response_header(res, "Location",
                    CONCAT(res->scope, "/api/v1/diagnoses/", id_format(res->scope, run->id)));
    return respond_json(res, 202, run_to_json(res->scope, run));
}

const struct problem *diagnoses_create(struct request *req, struct response *res)
{
    struct run_caller caller = caller_of(req);
    struct run_order order = {0};
    struct run run;

    TRY(fields_read(req->scope, req->json,
                    FIELDS(OPTIONAL("error_id", &order.subject.error_id),
                           OPTIONAL("group_id", &order.subject.group_id),
                           OPTIONAL("from", &order.subject.from), OPTIONAL("to", &order.subject.to),
                           OPTIONAL("question", &order.question))));
    TRY(run_create(req->scope, &caller, &order, &run));
    return respond_accepted(res, &run);
}

const struct problem *diagnoses_list(struct request *req, struct response *res)
{
    struct json *items = json_array(req->scope);
    const char *status = NULL;
    struct runs runs;
    struct page page;

    TRY(request_query(req, "status", &status));
    TRY(request_page(req, 100, &page));
    TRY(run_list(req->scope, status, &page, &runs));
    for (size_t i = 0; i < runs.count; i++)
        JSON_PUSH(items, run_to_json(req->scope, &runs.items[i]));
    return respond_page(res, "diagnoses", items, &page);
}

const struct problem *diagnoses_get(struct request *req, struct response *res)
{
    struct run run;

    TRY(run_get(req->scope, request_param(req, "id"), &run));
    return respond_json(res, 200, run_to_json(req->scope, &run));
}

const struct problem *diagnoses_events(struct request *req, struct response *res)
{
    struct json *json = json_object(req->scope);
    struct json *events = json_array(json);
    struct trail trail;
    struct run run;
    int64_t since = 0;

    TRY(request_query_integer(req, "since", 0, INT64_MAX, &since));
    TRY(run_get(req->scope, request_param(req, "id"), &run));
    TRY(trail_since(req->scope, run.id, since, &trail));
    for (size_t i = 0; i < trail.count; i++)
        JSON_PUSH(events, event_to_json(events, &trail.events[i]));
    JSON_SET(json, "events", events);
    JSON_SET(json, "next", trail.count ? trail.events[trail.count - 1].seq : since);
    return respond_json(res, 200, json);
}

const struct problem *diagnoses_cancel(struct request *req, struct response *res)
{
    struct run run;

    TRY(run_cancel(req->scope, request_param(req, "id"), &run));
    return respond_accepted(res, &run);
}

const struct problem *diagnoses_retry(struct request *req, struct response *res)
{
    struct run_caller caller = caller_of(req);
    struct run run;

    TRY(run_retry(req->scope, &caller, request_param(req, "id"), &run));
    return respond_accepted(res, &run);
}
