#include "handlers/api/handlers.h"

#include "core/base/assets.h"
#include "fcgi/deliver.h"

const struct problem *script_get(struct request *req, struct response *res)
{
    struct bytes script = asset_get("bundles/embed.js");
    enum encoding encoding = deliver_encoding(req, (int64_t)script.length);

    res->tag = CONCAT(req->scope, assets_version, "-", encoding_name(encoding));
    response_header(res, "Vary", "Accept-Encoding");
    if (texts_contain(request_tags(req, "HTTP_IF_NONE_MATCH"), res->tag))
        return respond_empty(res, 304);
    if (encoding != ENCODING_IDENTITY)
        response_header(res, "Content-Encoding", encoding_name(encoding));
    return respond_bytes(res, 200, "text/javascript; charset=utf-8",
                         encoding_apply(req->scope, encoding, script));
}
