#include "fcgi/response.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "core/base/escape.h"
#include "fcgi/records.h"

/* Where the Apache template mounts the spool, for internal redirects alone. */
#define APACHE_SPOOL_PATH "/.saferoom/spool/"

enum {
    USUAL_HEADERS_SIZE = 1536
};

void response_init(struct response *res, struct scope *scope)
{
    *res = (struct response){.scope = scope, .status = 200, .headers = {.ctx = scope}};
    buffer_reserve(&res->headers, USUAL_HEADERS_SIZE);
}

static void add_header(struct buffer *headers, const char *name, const char *value)
{
    assert(!strpbrk(value, "\r\n"));
    buffer_add_text(headers, name);
    buffer_add_text(headers, ": ");
    buffer_add_text(headers, value);
    buffer_add_text(headers, "\r\n");
}

void response_header(struct response *res, const char *name, const char *value)
{
    add_header(&res->headers, name, value);
}

const struct problem *respond_empty(struct response *res, int status)
{
    return respond_bytes(res, status, NULL, (struct bytes){0});
}

const struct problem *respond_bytes(struct response *res, int status, const char *type,
                                    struct bytes body)
{
    res->status = status;
    res->type = type;
    res->body = (struct copy){.bytes = body};
    return NULL;
}

const struct problem *respond_json(struct response *res, int status, const struct json *json)
{
    return respond_bytes(res, status, "application/json", json_line(res->scope, json));
}

const struct problem *respond_page(struct response *res, const char *name, const struct json *items,
                                   const struct page *page)
{
    struct json *json = json_object(res->scope);

    JSON_SET(json, name, items);
    JSON_SET(json, "next_cursor", page->next ? base64url_encode(json, bytes_of(page->next)) : NULL);
    return respond_json(res, 200, json);
}

static void add_number(struct buffer *headers, const char *name, size_t number)
{
    char digits[24];

    snprintf(digits, sizeof(digits), "%zu", number);
    add_header(headers, name, digits);
}

/* mod_fcgid takes a local Location with no status as an internal redirect, and drops the type and
 * the ETag on the way. They travel under other names, and the template puts them back. */
static struct buffer own_headers(const struct response *res, enum web_server server)
{
    struct scope *scope = res->scope;
    struct buffer headers = res->headers;
    bool redirected = res->body.name && server == SERVER_APACHE;

    if (res->policy)
        add_header(&headers, "Content-Security-Policy", res->policy);
    if (res->type)
        add_header(&headers, redirected ? "Saferoom-Type" : "Content-Type", res->type);
    if (res->tag)
        add_header(&headers, redirected ? "Saferoom-ETag" : "ETag",
                   CONCAT(scope, "\"", res->tag, "\""));
    if (res->status != 200)
        add_number(&headers, "Status", (size_t)res->status);
    if (redirected)
        add_header(&headers, "Location", CONCAT(scope, APACHE_SPOOL_PATH, res->body.name));
    else if (res->body.name)
        add_header(&headers, "X-Sendfile",
                   url_encode_path(scope, CONCAT(scope, spool_folder(scope, scope->config), "/",
                                                 res->body.name)));
    else if (res->status != 204 && res->status != 304)
        add_number(&headers, "Content-Length", res->body.bytes.length);
    buffer_add_text(&headers, "\r\n");
    return headers;
}

void response_send(const struct response *res, const struct request *req, enum web_server server)
{
    struct buffer headers = own_headers(res, server);

    records_send(req->fcgi, buffer_bytes(&headers),
                 text_equal(req->method, "HEAD") ? (struct bytes){0} : res->body.bytes);
}
