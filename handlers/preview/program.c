#include "handlers/preview/program.h"

#include "core/base/assets.h"
#include "core/base/escape.h"
#include "core/base/sites.h"
#include "core/base/template.h"
#include "core/operate/pool.h"
#include "core/preview/links.h"
#include "core/preview/policy.h"
#include "core/refusals.h"

static handler cut_short, warm;

#define CONTENT_ROOT LINK_CONTENT_PREFIX "{token}/"

/* clang-format off */
static const struct route routes[] = {
    {"GET", CONTENT_ROOT OWN_FILES "indexeddb.js", 0, BODY_NONE, content_get_indexeddb},
    {"GET", CONTENT_ROOT OWN_FILES "shell.html",   0, BODY_NONE, content_get_shell},
    {"GET", CONTENT_ROOT "{path...}",              0, BODY_NONE, content_get},
    {"GET", LINK_RELAY_PREFIX "{token}/{path...}", 0, BODY_NONE, relay_get},
    {"GET", LINK_CONTENT_PREFIX "{rest...}",       0, BODY_NONE, cut_short},
    {"GET", LINK_RELAY_PREFIX "{rest...}",         0, BODY_NONE, cut_short},
    {"GET", RELAY_SCRIPTS "{name}",                0, BODY_NONE, relay_get_script},
    {"GET", POOL_WARM_PATH,                        0, BODY_NONE, warm},
    {0},
};
/* clang-format on */

static const struct problem *cut_short(struct request *req, struct response *res)
{
    (void)res;
    return visit_refusal(req->scope);
}

static const struct problem *warm(struct request *req, struct response *res)
{
    response_header(res, "Content-Security-Policy", POLICY_INERT);
    return program_warm(req, res);
}

const char *preview_origin(const struct request *req)
{
    return sites_preview_at(req->scope, req->scope->config, request_host(req));
}

const struct problem *preview_visit(struct request *req, struct visit *visit)
{
    const char *path = request_param(req, "path");

    TRY(program_use_store(req));
    return visit_open(req->scope, request_param(req, "token"), path ? path : "", visit);
}

const char *preview_content_root(const struct request *req, const struct visit *visit)
{
    return CONCAT(req->scope, preview_origin(req), LINK_CONTENT_PREFIX, visit->token, "/");
}

struct bytes preview_notice(const void *ctx, const char *heading, const char *detail)
{
    struct json *values = json_object(ctx);

    JSON_SET(values, "heading", heading);
    JSON_SET(values, "detail", detail);
    return template_render(ctx, "web/relay/notice.html", values, html_escape);
}

void preview_start_reply(struct request *req, struct response *res)
{
    bool is_versioned =
        text_starts_with(req->path, RELAY_SCRIPTS) && text_equal(req->query, assets_version);

    /* A CDN in front must not outlive a revocation. */
    response_header(res, "Cache-Control",
                    is_versioned ? "private, max-age=31536000, immutable, no-transform"
                                 : "private, no-cache, no-transform");
    response_header(res, "X-Content-Type-Options", "nosniff");
    response_header(res, "Referrer-Policy", "no-referrer");
}

static const struct problem *dispatch(struct request *req, struct response *res)
{
    const struct route *route;

    TRY(request_server_refusal(req));
    if (!preview_origin(req))
        return problem_new(req->scope, PROBLEM_WRONG_HOST, "wrong_host",
                           "Previews are not served under this name.");
    TRY(router_find(routes, req, res, &route));
    if (route->handle == content_get && text_equal(req->method, "OPTIONS"))
        return content_preflight(req, res);
    return route->handle(req, res);
}

static const char *heading_of(const struct problem *problem)
{
    if (problem->kind == PROBLEM_FORBIDDEN)
        return "Preview link expired";
    return problem->kind >= PROBLEM_INTERNAL ? "Preview unavailable" : "No preview here";
}

static void explain(struct request *req, struct response *res, const struct problem *problem)
{
    struct scope *scope = req->scope;

    /* An app that posts to its own address sees the refusal, as it would on a plain server. */
    if (problem->kind == PROBLEM_WRONG_METHOD)
        content_allow_reading(res);
    response_header(res, "Content-Security-Policy",
                    scope->config ? policy_notice(scope, scope->config) : POLICY_INERT);
    respond_bytes(res, problem_status(problem), "text/html; charset=utf-8",
                  preview_notice(scope, heading_of(problem), problem->detail));
}

const struct program preview_program = {SERVICE_PREVIEW, preview_start_reply, dispatch, explain};
