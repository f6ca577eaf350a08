/* An HTTP request. All that is made for it belongs to its scope, so handlers free nothing. */
#pragma once

#include <fcgiapp.h>

#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/scope.h"
#include "core/keys.h"

enum {
    REQUEST_MAX_PARAMS = 4,
    REQUEST_ID_LENGTH = 16
};

/* What a request keeps while it waits (fcgi/waiting.h). */
struct memo {
    char request_id[REQUEST_ID_LENGTH + 1];
    bool resumed;
    bool has_place;
    int64_t body_read;
    int64_t deadline;        /* set by waiting_limit() */
    int64_t steady_deadline; /* the same, on the clock that is never put back */
    int64_t subject;         /* the handler's own: what the request is waiting on */
    void *kept;              /* likewise: a talloc context with no parent, freed with the request */
};

struct request {
    struct scope *scope;
    struct responder *responder;
    FCGX_Request *fcgi;
    struct memo *memo;
    const char *method;
    const char *path;  /* as sent, still percent-encoded */
    const char *query; /* likewise, without the `?` */
    struct log_request logged;

    /* The route's {parameters}, decoded. */
    struct {
        struct bytes name;
        const char *value;
    } params[REQUEST_MAX_PARAMS];

    /* Set by the dispatcher, as the route asks. */
    struct key key;
    const char *project;
    struct bytes body;
    const struct json *json;
};

void request_init(struct request *req, struct scope *scope, struct responder *responder,
                  FCGX_Request *fcgi, struct memo *memo);

/* A CGI variable, such as HTTP_IF_MATCH, or NULL. */
const char *request_variable(const struct request *req, const char *name);

/* The Host header, in lower case and without its port. */
const char *request_host(const struct request *req);

const char *request_param(const struct request *req, const char *name);

/* These leave `value` alone if the query has no such parameter, or it is empty. */
MUST_USE const struct problem *request_query(const struct request *req, const char *name,
                                             const char **value);
MUST_USE const struct problem *request_query_integer(const struct request *req, const char *name,
                                                     int64_t least, int64_t most, int64_t *value);

/* Reads `cursor` and `limit`, which is at most 1,000. */
MUST_USE const struct problem *request_page(const struct request *req, int64_t usual_limit,
                                            struct page *page);

/* The entity tags of a header such as HTTP_IF_MATCH, without quotes or W/. */
struct texts request_tags(const struct request *req, const char *name);

/* Reads the next part of the body, and returns its length: 0 at the end. */
int request_read(struct request *req, char *into, int room);

/* Reads the whole body into req->body, followed by a NUL. `limit_name` is what the caller is told
 * set the limit, and `code` the problem's code if it is passed. */
MUST_USE const struct problem *request_read_body(struct request *req, int64_t limit,
                                                 const char *code, const char *limit_name);

/* Why the web server itself refused the request, if it then handed it to us to explain. */
MUST_USE const struct problem *request_server_refusal(const struct request *req);
