/* The life of a FastCGI program: one request at a time under mod_fcgid, threads under lighttpd. */
#pragma once

#include "core/operate/service.h"
#include "fcgi/router.h"
#include "sql/store.h"

struct program {
    enum service service;
    /* Adds the headers of every reply. The scope has no config if that could not be loaded. */
    void (*start_reply)(struct request *req, struct response *res);
    handler *dispatch;
    /* Makes the reply for a problem. Headers that were already set stay. */
    void (*explain)(struct request *req, struct response *res, const struct problem *problem);
};

int program_run(const struct program *program);

/* Gives the request's scope a connection to the store. */
MUST_USE const struct problem *program_use_store(struct request *req);

enum web_server program_web_server(const struct request *req);

/* The handler of POOL_WARM_PATH. */
handler program_warm;
