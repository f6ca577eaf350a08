/* The sandboxed documents themselves, and the files that they load. */
#include <string.h>

#include "core/base/assets.h"
#include "core/preview/links.h"
#include "core/preview/policy.h"
#include "core/preview/served.h"
#include "fcgi/deliver.h"
#include "handlers/preview/program.h"

/* Connection-Allowlist refuses redirects, so a framed page is sent on by a script. */
#define ADD_SLASH "<script>location.replace(location.href.replace(/[?#]|$/, '/$&'))</script>"

static bool is_for(const struct request *req, const char *destination)
{
    return text_equal(request_variable(req, "HTTP_SEC_FETCH_DEST"), destination);
}

/* To the request's own token, path and query under `prefix`, with `ending` after the path. */
static const struct problem *redirect(struct request *req, struct response *res, const char *prefix,
                                      const char *ending)
{
    response_header(res, "Location",
                    CONCAT(req->scope, preview_origin(req), prefix,
                           req->path + strlen(LINK_CONTENT_PREFIX), ending, *req->query ? "?" : "",
                           req->query));
    return respond_empty(res, 302);
}

static const struct problem *send_file(struct request *req, struct response *res,
                                       const struct visit *visit)
{
    const struct served *served =
        served_new(req->scope, visit->is_port, visit->path, &visit->content);
    struct rendition rendition =
        is_for(req, served->destination) ? served->prepared : served->as_written;

    if (served->compressible)
        rendition.encoding = deliver_encoding(req, served_size(&rendition));
    return deliver(req, res, &rendition, served->type);
}

/* A page of ours, with the runtime in it. */
static const struct problem *send_own_page(struct request *req, struct response *res,
                                           const struct visit *visit, int status, struct bytes page)
{
    struct preparation preparation = served_preparation(visit->is_port, visit->path);

    preparation.absence = visit->absence;
    return respond_bytes(res, status, "text/html; charset=utf-8",
                         prepare_page(req->scope, page, &preparation));
}

static const struct problem *send_content(struct request *req, struct response *res,
                                          const struct visit *visit)
{
    /* A document in a tab has no parent to keep it from navigating away. */
    if (is_for(req, "document"))
        return redirect(req, res, LINK_RELAY_PREFIX, "");
    if (visit->folder && is_for(req, "iframe"))
        return respond_bytes(res, 200, "text/html", bytes_of(ADD_SLASH));
    if (visit->folder)
        return redirect(req, res, LINK_CONTENT_PREFIX, "/");
    if (visit->blank)
        return send_own_page(req, res, visit, 200, bytes_of("<!doctype html><body>"));
    if (visit->absence && is_for(req, "iframe"))
        return send_own_page(req, res, visit, 404,
                             preview_notice(req->scope, "No such page", visit->absence));
    if (visit->absence)
        return respond_bytes(res, 404, "text/plain; charset=utf-8", bytes_of(visit->absence));
    return send_file(req, res, visit);
}

/* To a sandboxed page, its own files are on another origin. No request carries credentials, and the
 * link is all that grants access, so any origin may read them. */
void content_allow_reading(struct response *res)
{
    response_header(res, "Access-Control-Allow-Origin", "*");
    response_header(res, "Access-Control-Expose-Headers", "*");
    response_header(res, "Timing-Allow-Origin", "*");
}

void content_confine(struct request *req, struct response *res, const struct visit *visit)
{
    struct scope *scope = req->scope;

    if (visit->is_port) {
        content_allow_reading(res);
        response_header(res, "Content-Security-Policy",
                        policy_app(scope, scope->config, preview_content_root(req, visit)));
        response_header(res, "Connection-Allowlist", policy_app_connections(scope, scope->config));
    } else {
        response_header(res, "Content-Security-Policy", policy_strict(scope, scope->config));
        response_header(res, "Connection-Allowlist", POLICY_CONNECTIONS);
    }
    response_header(res, "X-DNS-Prefetch-Control", "off");
    response_header(res, "Vary", "Sec-Fetch-Dest, Accept-Encoding");
}

const struct problem *content_get(struct request *req, struct response *res)
{
    struct visit visit;

    TRY(preview_visit(req, &visit));
    TRY(send_content(req, res, &visit));
    content_confine(req, res, &visit);
    if (res->tag)
        granting_consider(req, &visit);
    return NULL;
}

const struct problem *content_preflight(struct request *req, struct response *res)
{
    struct visit visit;

    TRY(preview_visit(req, &visit));
    content_confine(req, res, &visit);
    response_header(res, "Access-Control-Allow-Methods", "*");
    response_header(res, "Access-Control-Allow-Headers", "*, Authorization");
    response_header(res, "Access-Control-Max-Age", "600");
    return respond_empty(res, 204);
}

const struct problem *content_get_indexeddb(struct request *req, struct response *res)
{
    struct visit visit;

    TRY(preview_visit(req, &visit));
    content_confine(req, res, &visit);
    return respond_bytes(res, 200, "text/javascript",
                         bytes_of(prepare_bundle(req->scope, "indexeddb")));
}

/* The page that a device builds a rev's document in, from files that it holds. */
const struct problem *content_get_shell(struct request *req, struct response *res)
{
    struct visit visit;

    TRY(preview_visit(req, &visit));
    if (!is_for(req, "iframe"))
        return problem_new(req->scope, PROBLEM_NOT_FOUND, "not_found",
                           "This page only works inside a preview.");
    content_confine(req, res, &visit);
    return respond_bytes(
        res, 200, "text/html; charset=utf-8",
        bytes_of(CONCAT(req->scope, "<script>", asset_get("bundles/shell.js").data, "</script>")));
}
