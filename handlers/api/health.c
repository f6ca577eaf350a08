#include "handlers/api/handlers.h"

#include "core/install.h"

const struct problem *health_get(struct request *req, struct response *res)
{
    struct json *json = json_object(req->scope);

    TRY(install_check(req->scope));
    JSON_SET(json, "status", "ok");
    return respond_json(res, 200, json);
}
