#include "handlers/api/handlers.h"

#include "core/base/fields.h"
#include "handlers/api/waits.h"

static const struct problem *post_snippet(struct request *req)
{
    struct snippet_order order = {.project = req->project};

    TRY(fields_read(req->scope, req->json,
                    FIELDS(REQUIRED("code", &order.code), OPTIONAL("page", &order.page),
                           OPTIONAL("port", &order.port))));
    return run_js_start(req, &order);
}

const struct problem *snippets_run(struct request *req, struct response *res)
{
    struct json *result;

    if (!req->memo->resumed)
        TRY(post_snippet(req));
    TRY(run_js_finish(req, res, &result));
    return res->waits ? NULL : respond_json(res, 200, result);
}

const struct problem *snippets_claim(struct request *req, struct response *res)
{
    struct link_order order = {.project = req->project, .creator = &req->key};
    struct json *json = json_object(req->scope);
    struct link link;
    const char *code;

    TRY(fields_read(req->scope, req->json, FIELDS(OPTIONAL("origin", &order.origin))));
    TRY(snippet_claim(req->scope, request_param(req, "id"), order, &code, &link));
    JSON_SET(json, "code", code);
    JSON_SET(json, "url", link.url);
    JSON_SET(json, "timeout_ms", SNIPPET_RUN_MS);
    return respond_json(res, 200, json);
}

const struct problem *snippets_finish(struct request *req, struct response *res)
{
    struct snippet_result result = {0};
    const struct json *entries = NULL;

    TRY(fields_read(req->scope, req->json,
                    FIELDS(REQUIRED("status", &result.status),
                           OPTIONAL("duration_ms", &result.duration_ms),
                           OPTIONAL("entries", &entries))));
    TRY(field_check_range(req->scope, "duration_ms", result.duration_ms, 0, INT32_MAX));
    TRY(entries_read(req->scope, entries, &result.entries));
    TRY(snippet_finish(req->scope, req->project, &req->key, request_param(req, "id"), &result));
    return respond_empty(res, 204);
}
