/* The web server's side of granted assets. */
#pragma once

#include "core/base/config.h"

/* The lines for the preview site's virtual host under `server`, or "" if grants are off.
 * `scripts` is the folder that holds saferoom-grants.lua. */
const char *grant_server_lines(const void *ctx, const struct config *config, const char *server,
                               const char *scripts);
