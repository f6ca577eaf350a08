/* The relay: our own page around a preview, which keeps it from navigating away. */
#include "core/base/assets.h"
#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/template.h"
#include "core/preview/policy.h"
#include "core/preview/span.h"
#include "fcgi/deliver.h"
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

    const char *root = preview_content_root(req, &visit);
    const char *nonce = hex_encode(scope, random_bytes(scope, NONCE_BYTES));
    const char *page = visit.folder ? CONCAT(scope, visit.path, "/index.html") : visit.path;

    JSON_SET(values, "page", text_from_bytes(scope, bytes_of(page)));
    JSON_SET(values, "nonce", nonce);
    JSON_SET(values, "root", root);
    JSON_SET(values, "is_port", visit.is_port);
    JSON_SET(values, "version", (const char *)assets_version);
    response_header(res, "Content-Security-Policy",
                    policy_relay(scope, scope->config, root,
                                 CONCAT(scope, preview_origin(req), RELAY_SCRIPTS), nonce));
    response_header(res, "Cross-Origin-Opener-Policy", "same-origin");
    response_header(res, "Permissions-Policy", POLICY_PERMISSIONS);
    response_header(res, "X-Robots-Tag", "noindex");
    return respond_bytes(res, 200, "text/html; charset=utf-8",
                         template_render(scope, "web/relay/relay.html", values, html_escape));
}

const struct problem *relay_get_script(struct request *req, struct response *res)
{
    const char *name = request_param(req, "name");

    if (!span_is(bytes_of(name), "relay.js builder.js indexeddb.js") ||
        !asset_find(CONCAT(req->scope, "bundles/", name)))
        return problem_new(req->scope, PROBLEM_NOT_FOUND, "not_found", "There is no such script.");
    response_header(res, "Content-Security-Policy", POLICY_INERT);
    return deliver_asset(req, res, "text/javascript; charset=utf-8",
                         asset_get(CONCAT(req->scope, "bundles/", name)));
}
