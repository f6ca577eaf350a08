/* The reply to a request. Nothing is sent until the handler has returned. */
#pragma once

#include "core/signals.h"
#include "core/spool.h"
#include "fcgi/request.h"

enum web_server {
    SERVER_APACHE,
    SERVER_LIGHTTPD,
};

struct response {
    struct scope *scope;
    int status;
    struct buffer headers;
    const char *policy; /* the Content-Security-Policy, if `headers` has none */
    const char *type;
    const char *tag; /* the ETag, without quotes */
    struct copy body;
    bool waits; /* then nothing is sent yet: see fcgi/waiting.h */
    struct watch watch;
};

void response_init(struct response *res, struct scope *scope);

/* Aborts if `value` could end the header: escape users' text first. */
void response_header(struct response *res, const char *name, const char *value);

/* These return NULL, so that a handler can end with one. */
const struct problem *respond_empty(struct response *res, int status);
const struct problem *respond_bytes(struct response *res, int status, const char *type,
                                    struct bytes body);
const struct problem *respond_json(struct response *res, int status, const struct json *json);

/* {name: items, "next_cursor": ...} */
const struct problem *respond_page(struct response *res, const char *name, const struct json *items,
                                   const struct page *page);

void response_send(const struct response *res, const struct request *req, enum web_server server);
