/* The relay: our own page around a preview, which keeps it from navigating away. */
#include "core/base/assets.h"
#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/template.h"
#include "core/preview/links.h"
#include "core/preview/policy.h"
#include "handlers/preview/program.h"

enum {
    NONCE_BYTES = 16
};

const struct problem *relay_get(struct request *req, struct response *res)
{
    struct scope *scope = req->scope;
    struct json *values = json_object(scope);
    struct visit visit;

    TRY(preview_visit(req, &visit));

    const char *root = CONCAT(scope, preview_origin(req), LINK_CONTENT_PREFIX, visit.token, "/");
    const char *nonce = hex_encode(scope, random_bytes(scope, NONCE_BYTES));

    JSON_SET(values, "title", visit.path);
    JSON_SET(values, "nonce", nonce);
    JSON_SET(values, "root", root);
    JSON_SET(values, "is_port", (bool)false);
    JSON_SET(values, "route", CONCAT(scope, "/", url_encode_path(scope, visit.path)));
    JSON_SET(values, "script", asset_get("bundles/relay.js"));
    response_header(res, "Content-Security-Policy",
                    policy_relay(scope, scope->config, root, nonce));
    response_header(res, "Cross-Origin-Opener-Policy", "same-origin");
    response_header(res, "Permissions-Policy", POLICY_PERMISSIONS);
    response_header(res, "X-Robots-Tag", "noindex");
    return respond_bytes(res, 200, "text/html; charset=utf-8",
                         template_render(scope, "web/relay/relay.html", values, html_escape));
}
