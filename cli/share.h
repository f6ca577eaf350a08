/* What `serve` and `preview` have in common: a place in the project, and a link to it. */
#pragma once

#include "cli/remote.h"

#define SHARE_OPTIONS "project as ttl open " REMOTE_OPTIONS
#define SHARE_HELP                                                                                 \
    "  --open           open the link in your browser\n"                                           \
    "  --ttl SECONDS    the link's life; by default the server's links.default_ttl\n" PROJECT_HELP \
        REMOTE_HELP

/* The clean path in the project for a local file or folder: --as, or else its own name under
 * `parent`. It is never the project's root. */
MUST_USE const struct problem *share_place(const void *ctx, const struct options *options,
                                           const char *local, const char *parent,
                                           const char **place);

/* Mints a link to the {path} or {port} in `order`, which lives for `ttl` seconds unless that is 0.
 */
MUST_USE const struct problem *share_link(const void *ctx, struct remote *remote,
                                          struct json *order, int64_t ttl,
                                          const struct json **link);

/* Starts $BROWSER or xdg-open. If it cannot, that is only noted: the link has been printed. */
void share_open(const void *ctx, const char *url);
