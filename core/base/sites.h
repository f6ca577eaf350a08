/* The rules that keep the app and the preview site apart. */
#pragma once

#include "core/base/config.h"

/* Refuses origins with which the sandbox would not hold, and says why. */
MUST_USE const struct problem *sites_check(const void *ctx, const struct config *config);

/* Adds a wildcard alias under each preview origin that is a name. */
MUST_USE const struct problem *sites_add_subdomains(struct config *config);

/* The app and trusted origins, as CSP sources. */
const char *sites_framers(const void *ctx, const struct config *config);

/* Whether a page on `origin` may call the API and frame previews. */
bool sites_trust(const struct config *config, const struct origin *origin);

/* The preview origin, then its aliases; NULL past the last. */
const struct origin *sites_preview(const struct config *config, size_t index);

/* Whether `origin` is one of the preview site's own. */
bool sites_is_preview(const struct config *config, const struct origin *origin);

/* The preview origin with this lower-case host, or NULL if there is none. */
const char *sites_preview_at(const void *ctx, const struct config *config, const char *host);
