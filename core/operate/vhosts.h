/* The web server's configuration, from the templates in conf/. */
#pragma once

#include "core/base/config.h"
#include "core/base/json.h"

/* Debian's suexec runs only what is under /var/www, in a folder of the user that it runs as. Here,
 * api/start and preview/start run the programs, and acme/ holds certbot's challenges. */
#define VHOSTS_FOLDER "/var/www/saferoom"

struct vhost_order {
    const char *server;   /* "apache" or "lighttpd" */
    const char *programs; /* the folder of the two .fcgi files */
    const char *sockets;  /* a folder that lighttpd can write, if it starts the programs */
    bool no_logs;
    bool no_tls_sockets; /* lighttpd has them already, for other sites */
    bool only_port_80;   /* enough to be given the certificates that the rest needs */
};

MUST_USE const struct problem *vhosts_render(const void *ctx, const struct config *config,
                                             const struct vhost_order *order, struct bytes *text);

/* The Apache modules that the virtual hosts need, with spaces between. */
const char *vhosts_apache_modules(const void *ctx, const struct config *config);

/* `origin` with the scheme and port on which this machine serves it, which server.http_port sets
 * apart from those that browsers use. */
struct origin vhosts_served_as(const void *ctx, const struct config *config,
                               const struct origin *origin);

/* For a double-quoted string in either server's configuration. */
const char *vhosts_escape(const void *ctx, const char *text);

/* Refuses a path that a server would take for more than a path, quoted or not. */
MUST_USE const struct problem *vhosts_check_path(const void *ctx, const char *path);
