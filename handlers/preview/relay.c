/* The relay: our own page around a preview, which keeps it from navigating away. */
#include "core/base/assets.h"
#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/template.h"
#include "core/paths.h"
#include "core/preview/policy.h"
#include "handlers/preview/program.h"

enum {
    NONCE_BYTES = 16
};

/* A plain server shows an index.html at its folder's address, and routers expect that. */
static const char *route_of(const void *ctx, const char *page, bool is_port)
{
    const char *name = path_base_name(page);

    if (is_port && text_equal(name, "index.html"))
        page = text_copy(ctx, page, (size_t)(name - page));
    return CONCAT(ctx, "/", url_encode_path(ctx, page));
}

const struct problem *relay_get(struct request *req, struct response *res)
{
    struct scope *scope = req->scope;
    struct json *values = json_object(scope);
    struct visit visit;

    TRY(preview_visit(req, &visit));

    const char *root = preview_content_root(req, &visit);
    const char *nonce = hex_encode(scope, random_bytes(scope, NONCE_BYTES));
    const char *page = visit.folder ? CONCAT(scope, visit.path, "/index.html") : visit.path;

    JSON_SET(values, "page", text_from_bytes(scope, bytes_of(page)));
    JSON_SET(values, "nonce", nonce);
    JSON_SET(values, "root", root);
    JSON_SET(values, "is_port", visit.is_port);
    JSON_SET(values, "route", route_of(scope, page, visit.is_port));
    JSON_SET(values, "script", asset_get("bundles/relay.js"));
    response_header(res, "Content-Security-Policy",
                    policy_relay(scope, scope->config, root, nonce));
    response_header(res, "Cross-Origin-Opener-Policy", "same-origin");
    response_header(res, "Permissions-Policy", POLICY_PERMISSIONS);
    response_header(res, "X-Robots-Tag", "noindex");
    return respond_bytes(res, 200, "text/html; charset=utf-8",
                         template_render(scope, "web/relay/relay.html", values, html_escape));
}
