/* The one document behind every web page. It holds no data: its script asks the API. */
#include "core/base/assets.h"
#include "core/base/sites.h"
#include "handlers/api/handlers.h"
#include "handlers/api/program.h"

static const char *preview_sources(const struct scope *scope)
{
    struct buffer sources = {.ctx = scope};

    for (size_t i = 0; sites_preview(scope->config, i); i++)
        buffer_add_format(&sources, " %s", sites_preview(scope->config, i)->text);
    return buffer_text(&sources);
}

/* Scripts come from /static/ alone, and not from all of the host, which also serves users' files.
 */
static const char *page_policy(const struct scope *scope)
{
    const char *app = scope->config->app_origin.text;

    return CONCAT(scope, "default-src 'none'; script-src ", app,
                  "/static/; connect-src 'self'; img-src 'self' data:; media-src 'self'; "
                  "frame-src 'self'",
                  preview_sources(scope),
                  "; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                  "require-trusted-types-for 'script'; trusted-types 'none'");
}

const struct problem *pages_get(struct request *req, struct response *res)
{
    res->policy = page_policy(req->scope);
    response_header(res, "Referrer-Policy", "same-origin");
    response_header(res, "Cross-Origin-Opener-Policy", "same-origin");
    return respond_bytes(res, 200, "text/html; charset=utf-8", asset_get("web/app/index.html"));
}
