/* The sandboxed documents themselves. */
#include <string.h>

#include "core/media.h"
#include "core/preview/links.h"
#include "core/preview/policy.h"
#include "core/preview/prepare.h"
#include "fcgi/deliver.h"
#include "handlers/preview/program.h"

/* A document in a tab has no parent to keep it from navigating away, so a tab gets the relay. */
static const struct problem *send_to_relay(struct request *req, struct response *res)
{
    response_header(res, "Location",
                    CONCAT(req->scope, preview_origin(req), LINK_RELAY_PREFIX,
                           req->path + strlen(LINK_CONTENT_PREFIX), *req->query ? "?" : "",
                           req->query));
    return respond_empty(res, 302);
}

static const struct problem *send_file(struct request *req, struct response *res,
                                       const struct visit *visit)
{
    const struct media *media = media_of_path(visit->path);
    struct rendition rendition = {.content = &visit->content};
    struct preparation preparation = {0};
    /* Text in another encoding is left to declare it itself, as it would on a plain server. */
    bool utf8 = media->is_text && visit->content.is_utf8;

    if (media_is_html(media) &&
        text_equal(request_variable(req, "HTTP_SEC_FETCH_DEST"), "iframe")) {
        rendition.prepare = prepare_page;
        rendition.settings = &preparation;
        rendition.shape = preparation_shape(req->scope, &preparation);
    }
    if (media->compressible)
        rendition.encoding = deliver_encoding(req, visit->content.size);
    return deliver(req, res, &rendition,
                   utf8 ? CONCAT(req->scope, media->type, "; charset=utf-8") : media->type);
}

const struct problem *content_get(struct request *req, struct response *res)
{
    bool in_tab = text_equal(request_variable(req, "HTTP_SEC_FETCH_DEST"), "document");
    struct visit visit;

    TRY(preview_visit(req, &visit));
    TRY(in_tab ? send_to_relay(req, res) : send_file(req, res, &visit));
    response_header(res, "Content-Security-Policy", policy_strict(req->scope, req->scope->config));
    response_header(res, "Connection-Allowlist", POLICY_CONNECTIONS);
    response_header(res, "X-DNS-Prefetch-Control", "off");
    response_header(res, "Vary", "Sec-Fetch-Dest, Accept-Encoding");
    return NULL;
}
