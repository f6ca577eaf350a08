#include "handlers/api/handlers.h"

#include "core/base/fields.h"
#include "core/preview/placement.h"
#include "core/preview/policy.h"
#include "core/preview/viewers.h"

const struct problem *viewers_create(struct request *req, struct response *res)
{
    struct key_order order = {.role = "guest", .ttl = TTL_UNSET, .parent = &req->key};
    struct key token;

    TRY(fields_read(req->scope, req->json,
                    FIELDS(OPTIONAL("role", &order.role), OPTIONAL("ttl", &order.ttl))));
    TRY(viewer_create(req->scope, req->project, order, &token));
    return respond_json(res, 201, key_to_json(req->scope, &token));
}

const struct problem *viewers_revoke(struct request *req, struct response *res)
{
    TRY(viewer_revoke(req->scope, req->project, request_param(req, "id")));
    return respond_empty(res, 204);
}

const struct problem *viewers_session(struct request *req, struct response *res)
{
    const struct config *config = req->scope->config;
    const char *header = request_variable(req, "HTTP_ORIGIN");
    struct origin page = config->app_origin;
    struct json *json = json_object(req->scope);
    const char *meta = NULL;

    TRY(fields_read(req->scope, req->json, FIELDS(OPTIONAL("preview_origin", &meta))));
    if (header)
        TRY(origin_parse(req->scope, header, &page));

    struct placement placement = placement_judge(req->scope, config, &page, meta);

    JSON_SET(json, "role", req->key.role == ROLE_GUEST ? "guest" : "host");
    JSON_SET(json, "expires_at", json_of_time(json, req->key.expires_at));
    JSON_SET(json, "preview_origin", placement.origin);
    JSON_SET(json, "warning", placement.warning);
    JSON_SET(json, "in_tab_policy", policy_in_tab(req->scope, config));
    return respond_json(res, 200, json);
}
