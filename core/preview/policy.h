/* The Content-Security-Policy of everything that the preview site sends, built in one place. */
#pragma once

#include "core/base/config.h"

/* For replies that are not documents, and for the web server's own error pages. */
#define POLICY_INERT "sandbox; default-src 'none'"

/* Closes, in Chromium, what CSP does not govern: navigation, preconnect, DNS prefetch and WebRTC.
 */
#define POLICY_CONNECTIONS "(response-origin); webrtc=block"

#define POLICY_PERMISSIONS                                                                         \
    "camera=(), microphone=(), geolocation=(), display-capture=(), payment=(), usb=()"

/* A link to one file: it runs, and loads nothing but itself. */
const char *policy_strict(const void *ctx, const struct config *config);

/* A port: it also loads the files under `content_root`, and libraries and fonts from the CDNs. */
const char *policy_app(const void *ctx, const struct config *config, const char *content_root);

/* The same for a <meta> tag, where there is no preview site. The frame's attribute sandboxes it. */
const char *policy_in_tab(const void *ctx, const struct config *config);

/* POLICY_CONNECTIONS for a port. */
const char *policy_app_connections(const void *ctx, const struct config *config);

/* Our page around a preview. Its frame can only ever hold addresses under `content_root`, and it
 * can fetch only those and our scripts. */
const char *policy_relay(const void *ctx, const struct config *config, const char *content_root,
                         const char *scripts_root, const char *nonce);

/* Our pages that only say something, such as that a link has expired. */
const char *policy_notice(const void *ctx, const struct config *config);
