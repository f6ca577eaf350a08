/* Which preview origin a page's previews run on. */
#pragma once

#include "core/base/config.h"

struct placement {
    const char *origin;  /* NULL if no preview site can be used */
    const char *warning; /* why the meta tag was ignored, or NULL */
};

/* Judges the `preview-origin` meta tag of a page on `page`. `meta` is NULL if it has no such tag.
 */
struct placement placement_judge(const void *ctx, const struct config *config,
                                 const struct origin *page, const char *meta);

/* The origin for a new link: `wanted`, or the preview origin if that is NULL. With
 * preview_subdomains, a port gets a subdomain of it, whose name is no secret. */
MUST_USE const struct problem *placement_of_link(const void *ctx, const struct config *config,
                                                 const char *wanted, int64_t project_id,
                                                 int64_t port, const char **origin);
