#include "handlers/api/handlers.h"

#include "core/base/assets.h"
#include "fcgi/deliver.h"

const struct problem *script_get(struct request *req, struct response *res)
{
    const char *name = request_param(req, "name");
    const struct asset *bundle = asset_find(
        CONCAT(req->scope, "bundles/", text_equal(name, "saferoom.js") ? "embed.js" : name));

    if (!bundle)
        return problem_new(req->scope, PROBLEM_NOT_FOUND, "not_found",
                           "There is no such script. The element is /static/saferoom.js.");
    return deliver_asset(req, res, "text/javascript; charset=utf-8", bundle->contents);
}
