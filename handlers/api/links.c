#include "handlers/api/handlers.h"

#include "core/base/crypto.h"
#include "core/base/fields.h"
#include "core/preview/links.h"
#include "core/preview/revs.h"

static struct json *link_to_json(const void *ctx, const struct link *link)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "id", id_format(json, link->claims.link_id));
    JSON_SET(json, "url", link->url);
    JSON_SET(json, "content_url", link->content_url);
    JSON_SET(json, "expires_at", json_of_time(json, link->expires_at));
    JSON_SET(json, "renewable_until", json_of_time(json, link->claims.deadline));
    JSON_SET(json, "path", link->path);
    if (link->claims.port)
        JSON_SET(json, "port", link->claims.port);
    JSON_SET(json, link->claims.port ? "rev" : "version", link->claims.revision);
    JSON_SET(json, "created_at", json_of_time(json, link->created_at));
    JSON_SET(json, "created_by", id_format(json, link->creator_id));
    if (link->handover)
        JSON_SET(json, "handover", link->handover);
    return json;
}

static const struct problem *read_link_order(struct request *req, struct link_order *order)
{
    const struct json *port = json_get(req->json, "port");
    bool to_port = port && port->type != JSON_NULL;

    *order = (struct link_order){.project = req->project, .creator = &req->key, .ttl = TTL_UNSET};
    TRY(fields_read(req->scope, req->json,
                    FIELDS(OPTIONAL("path", &order->path), OPTIONAL("port", &order->port),
                           OPTIONAL(to_port ? "rev" : "version", &order->version),
                           OPTIONAL("ttl", &order->ttl), OPTIONAL("origin", &order->origin))));
    if (to_port == (order->path != NULL))
        return problem_new(req->scope, PROBLEM_INVALID, to_port ? "invalid_field" : "missing_field",
                           "Give either \"path\", to link to a file, or \"port\".");
    return to_port ? field_check_range(req->scope, "port", order->port, 1, LAST_PORT) : NULL;
}

const struct problem *links_create(struct request *req, struct response *res)
{
    struct link_order order;
    struct link link;

    TRY(read_link_order(req, &order));
    TRY(link_mint(req->scope, &order, &link));
    return respond_json(res, 201, link_to_json(req->scope, &link));
}

const struct problem *links_list(struct request *req, struct response *res)
{
    struct json *items = json_array(req->scope);
    struct links links;
    struct page page;

    TRY(request_page(req, 100, &page));
    TRY(link_list(req->scope, req->project, &page, &links));
    for (size_t i = 0; i < links.count; i++)
        JSON_PUSH(items, link_to_json(items, &links.items[i]));
    return respond_page(res, "links", items, &page);
}

const struct problem *links_renew(struct request *req, struct response *res)
{
    struct renewal renewal = {req->project, &req->key, request_param(req, "id"), TTL_UNSET, NULL};
    struct link link;

    TRY(fields_read(
        req->scope, req->json,
        FIELDS(OPTIONAL("ttl", &renewal.ttl), OPTIONAL("handover", &renewal.handover))));
    TRY(link_renew(req->scope, &renewal, &link));
    return respond_json(res, 200, link_to_json(req->scope, &link));
}

const struct problem *links_revoke(struct request *req, struct response *res)
{
    TRY(link_revoke(req->scope, req->project, &req->key, request_param(req, "id")));
    return respond_empty(res, 204);
}
