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

const char *policy_relay(const void *ctx, const struct config *config, const char *content_root,
                         const char *nonce)
{
    return CONCAT(ctx, CLOSED "base-uri 'none'; script-src 'nonce-", nonce, "'; style-src 'nonce-",
                  nonce, "'; img-src data:; frame-src ", content_root, "; connect-src ",
                  content_root, "; frame-ancestors ", config->framers);
}

const char *policy_notice(const void *ctx, const struct config *config)
{
    return CONCAT(ctx, "sandbox; " CLOSED "style-src 'unsafe-inline'; frame-ancestors 'self' ",
                  config->framers);
}
