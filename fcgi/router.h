/* Finds a request's row in a program's route table. */
#pragma once

#include "fcgi/response.h"

typedef const struct problem *handler(struct request *req, struct response *res);

enum body_kind {
    BODY_NONE,
    BODY_JSON,  /* up to 1 MiB, in req->json; no body at all is {} */
    BODY_BATCH, /* the same, up to limits.batch_size */
    BODY_FILE,  /* up to limits.file_size, in req->body */
    BODY_OWN,   /* the handler reads it */
};

struct route {
    const char *method; /* GET takes HEAD too */
    /* {name} takes one segment, and a final {name...} takes the rest, which may be empty. */
    const char *pattern;
    unsigned access; /* for the program's dispatcher to enforce */
    enum body_kind body;
    handler *handle;
};

/* `routes` ends with an empty row. Sets the request's parameters. For OPTIONS, it finds the first
 * route on the path. A 405 gets its Allow header in `res`. */
MUST_USE const struct problem *router_find(const struct route *routes, struct request *req,
                                           struct response *res, const struct route **found);

/* Reads the body as the route declares it. */
MUST_USE const struct problem *router_read_body(const struct route *route, struct request *req);
