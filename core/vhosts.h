/* The web server's configuration, from the templates in conf/. */
#pragma once

#include "core/base/config.h"
#include "core/base/json.h"

struct vhost_places {
    const char *programs; /* the folder of the two .fcgi files */
    const char *sockets;  /* a folder that lighttpd can write */
};

/* `server` is "apache" or "lighttpd". */
MUST_USE const struct problem *vhosts_render(const void *ctx, const struct config *config,
                                             const char *server, const struct vhost_places *places,
                                             struct bytes *text);

/* For a double-quoted string in either server's configuration. */
const char *vhosts_escape(const void *ctx, const char *text);

/* Refuses a path that a server would take for more than a path, quoted or not. */
MUST_USE const struct problem *vhosts_check_path(const void *ctx, const char *path);
