#include "core/preview/policy.h"

#define CLOSED "default-src 'none'; form-action 'none'; object-src 'none'; "

const char *policy_strict(const void *ctx, const struct config *config)
{
    return CONCAT(ctx,
                  "sandbox allow-scripts; " CLOSED
                  "script-src 'unsafe-inline' 'unsafe-eval' data: blob:; "
                  "style-src 'unsafe-inline' data: blob:; img-src data: blob:; "
                  "font-src data: blob:; media-src data: blob:; "
                  "connect-src 'none'; worker-src 'none'; frame-ancestors 'self' ",
                  config->framers);
}

/* Each origin with a space before it, and between `quote`s. */
static const char *listed(const void *ctx, struct origins origins, const char *quote)
{
    struct buffer list = {.ctx = ctx};

    for (size_t i = 0; i < origins.count; i++)
        buffer_add_text(&list, CONCAT(ctx, " ", quote, origins.items[i].text, quote));
    return buffer_text(&list);
}

/* What an app may load: the `own` sources, and libraries and fonts from the CDNs. */
static const char *app_sources(const void *ctx, const struct config *config, const char *own)
{
    const char *cdns = listed(ctx, config->preview_cdns, "");
    const char *fonts = listed(ctx, config->preview_font_hosts, "");

    return CONCAT(ctx, CLOSED "script-src 'unsafe-inline' 'unsafe-eval' ", own, cdns,
                  "; style-src 'unsafe-inline' ", own, cdns, fonts, "; font-src ", own, cdns, fonts,
                  "; img-src ", own, "; media-src ", own, "; connect-src ", own, "; worker-src ",
                  own);
}

const char *policy_app(const void *ctx, const struct config *config, const char *content_root)
{
    return CONCAT(ctx, "sandbox allow-scripts; ",
                  app_sources(ctx, config, CONCAT(ctx, "data: blob: ", content_root)),
                  "; frame-ancestors 'self' ", config->framers);
}

const char *policy_in_tab(const void *ctx, const struct config *config)
{
    return app_sources(ctx, config, "data: blob:");
}

const char *policy_app_connections(const void *ctx, const struct config *config)
{
    return CONCAT(ctx, "(response-origin", listed(ctx, config->preview_cdns, "\""),
                  listed(ctx, config->preview_font_hosts, "\""), "); webrtc=block");
}

const char *policy_relay(const void *ctx, const struct config *config, const char *content_root,
                         const char *scripts_root, const char *nonce)
{
    return CONCAT(ctx, CLOSED "base-uri 'none'; script-src 'nonce-", nonce,
                  "'; img-src data:; frame-src ", content_root, "; connect-src ", content_root, " ",
                  scripts_root, "; frame-ancestors ", config->framers);
}

const char *policy_notice(const void *ctx, const struct config *config)
{
    return CONCAT(ctx, "sandbox; " CLOSED "style-src 'unsafe-inline'; frame-ancestors 'self' ",
                  config->framers);
}
