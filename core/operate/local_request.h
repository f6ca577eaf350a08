/* Requests to our own virtual hosts, straight to server.address and never through DNS or a proxy.
 */
#pragma once

#include <curl/curl.h>

#include "core/base/config.h"

/* A HEAD request that carries no secret. Clean it up before freeing `ctx`. */
CURL *local_request_new(const void *ctx, const struct config *config, const struct origin *origin,
                        const char *path, long timeout_ms);

/* Makes that request, and returns its status, or 0 if nothing answered. */
long local_request_status(const void *ctx, const struct config *config, const struct origin *origin,
                          const char *path);
