#include "handlers/api/handlers.h"

#include "core/base/fields.h"
#include "core/preview/rotation.h"

const struct problem *keys_create(struct request *req, struct response *res)
{
    struct key_order order = {.ttl = TTL_UNSET};
    struct key key;

    TRY(fields_read(req->scope, req->json,
                    FIELDS(REQUIRED("role", &order.role), OPTIONAL("projects", &order.projects),
                           OPTIONAL("ttl", &order.ttl), OPTIONAL("name", &order.name))));
    TRY(key_create(req->scope, &order, &key));
    return respond_json(res, 201, key_to_json(req->scope, &key));
}

const struct problem *keys_list(struct request *req, struct response *res)
{
    struct page page;
    struct keys keys;

    TRY(request_page(req, 100, &page));
    TRY(key_list(req->scope, &page, &keys));
    return respond_page(res, "keys", keys_to_json(req->scope, keys), &page);
}

const struct problem *keys_revoke(struct request *req, struct response *res)
{
    TRY(key_revoke(req->scope, request_param(req, "id")));
    return respond_empty(res, 204);
}

const struct problem *keys_rotate_signing_key(struct request *req, struct response *res)
{
    struct rotation rotation = {0};

    TRY(fields_read(req->scope, req->json, FIELDS(OPTIONAL("leaked", &rotation.leaked))));
    TRY(rotation_run(req->scope, &rotation));
    return respond_json(res, 200, rotation_to_json(req->scope, &rotation));
}
