#include "handlers/api/handlers.h"

#include "core/operate/install.h"
#include "core/operate/monitor.h"
#include "fcgi/program.h"

const struct problem *health_get(struct request *req, struct response *res)
{
    struct json *json = json_object(req->scope);

    TRY(install_check(req->scope));
    JSON_SET(json, "status", "ok");
    return respond_json(res, 200, json);
}

const struct problem *health_get_status(struct request *req, struct response *res)
{
    const struct condition *condition;

    TRY(monitor_read(req->scope, &condition));

    struct json *json = condition_to_json(req->scope, condition);

    JSON_SET(json, "web_server", program_web_server(req) == SERVER_APACHE ? "apache" : "lighttpd");
    return respond_json(res, 200, json);
}

const struct problem *health_get_metrics(struct request *req, struct response *res)
{
    const struct condition *condition;

    TRY(monitor_read(req->scope, &condition));
    return respond_bytes(res, 200, "text/plain; version=0.0.4; charset=utf-8",
                         condition_to_metrics(req->scope, condition));
}
