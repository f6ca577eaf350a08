#include "handlers/api/handlers.h"

#include "core/base/fields.h"
#include "core/preview/revs.h"
#include "core/preview/snippets.h"
#include "fcgi/waiting.h"

static const struct problem *post_snippet(struct request *req)
{
    struct snippet_order order = {.project = req->project};

    TRY(fields_read(req->scope, req->json,
                    FIELDS(REQUIRED("code", &order.code), OPTIONAL("page", &order.page),
                           OPTIONAL("port", &order.port))));
    TRY(field_check_range(req->scope, "port", order.port, 0, LAST_PORT));
    TRY(waiting_limit(req, LONGEST_WAIT_MS));
    if (!waiting_allowed(req, WAITER_AGENT))
        return problem_new(req->scope, PROBLEM_TOO_OFTEN, "too_many_waiting",
                           "Too many calls are waiting just now. Nothing was run: try again.");
    return snippet_post(req->scope, &order, &req->memo->subject);
}

const struct problem *snippets_run(struct request *req, struct response *res)
{
    struct json *result;
    struct watch watch;

    if (!req->memo->resumed)
        TRY(post_snippet(req));

    bool last_call = req->scope->now >= req->memo->deadline || !waiting_allowed(req, WAITER_AGENT);

    TRY(snippet_collect(req->scope, req->project, req->memo->subject, last_call, &result, &watch));
    return result ? respond_json(res, 200, result) : respond_later(req, res, watch);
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
