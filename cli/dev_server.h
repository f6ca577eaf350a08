/* The private web server of `saferoom dev`. */
#pragma once

#include <sys/types.h>

#include "core/base/config.h"

struct dev_server {
    const char *kind; /* "apache" or "lighttpd" */
    int64_t port;
    bool ipv6;       /* whether [::1], where `localhost` may lead, exists */
    const char *run; /* a temporary folder, short enough for the paths of sockets */
    pid_t janitor;   /* removes `run` once `leash` closes, however we end */
    int leash;
    int log;
    pid_t pid;
};

/* Checks that the port is free on loopback, or picks one if it is 0. */
MUST_USE const struct problem *dev_server_claim_port(const void *ctx, struct dev_server *server);

MUST_USE const struct problem *dev_server_start(const void *ctx, const struct config *config,
                                                struct dev_server *server);

/* Copies the new lines of the server's error log to standard error. */
void dev_server_show_log(const struct dev_server *server);

/* Stops it and its programs, and removes its folder. Safe after a failed start. */
void dev_server_stop(struct dev_server *server);
