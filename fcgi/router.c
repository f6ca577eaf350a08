#include "fcgi/router.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

#include "core/base/escape.h"
#include "core/base/memory.h"

enum {
    JSON_BODY_LIMIT = 1 << 20
};

struct capture {
    struct bytes name;
    struct bytes value;
};

/* Returns the number of parameters, or -1 if the path does not fit. */
static int match(const char *pattern, const char *path, struct capture *captures)
{
    int count = 0;

    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return -1;
            continue;
        }

        size_t name_length = strcspn(++pattern, ".}");
        bool rest = pattern[name_length] == '.';
        size_t length = rest ? strlen(path) : strcspn(path, "/");

        if (!rest && length == 0)
            return -1;
        assert(count < REQUEST_MAX_PARAMS);
        captures[count++] = (struct capture){{pattern, name_length}, {path, length}};
        pattern += strcspn(pattern, "}") + 1;
        path += length;
    }
    return *path ? -1 : count;
}

static const struct problem *set_params(struct request *req, const struct capture *captures,
                                        int count)
{
    for (int i = 0; i < count; i++) {
        req->params[i].name = captures[i].name;
        req->params[i].value = url_decode(req->scope, captures[i].value);
        if (!req->params[i].value)
            return problem_new(req->scope, PROBLEM_INVALID, "invalid_path",
                               "The path has a broken escape, or %%00. Write a percent sign as "
                               "%%25.");
    }
    return NULL;
}

const struct problem *router_find(const struct route *routes, struct request *req,
                                  struct response *res, const struct route **found)
{
    const char *method = text_equal(req->method, "HEAD") ? "GET" : req->method;
    struct capture captures[REQUEST_MAX_PARAMS];
    struct texts allowed = {0};

    for (const struct route *route = routes; route->method; route++) {
        int count = match(route->pattern, req->path, captures);

        if (count < 0)
            continue;
        if (text_equal(route->method, method) || text_equal(method, "OPTIONS")) {
            *found = route;
            req->logged.route = route->pattern;
            return set_params(req, captures, count);
        }
        APPEND(req->scope, allowed.items, allowed.count,
               text_equal(route->method, "GET") ? "GET, HEAD" : route->method);
    }
    if (!allowed.count)
        return problem_new(req->scope, PROBLEM_NOT_FOUND, "not_found",
                           "There is nothing at this address. Check its spelling and its host.");

    const char *methods = texts_join(req->scope, allowed, ", ");

    response_header(res, "Allow", methods);
    return problem_new(req->scope, PROBLEM_WRONG_METHOD, "method_not_allowed",
                       "This address takes %s.", methods);
}

static const struct problem *read_json(struct request *req, int64_t limit, const char *limit_name)
{
    TRY(request_read_body(req, limit, "body_too_large", limit_name));
    req->json = json_object(req->scope);
    return req->body.length ? json_parse(req->scope, req->body, &req->json) : NULL;
}

const struct problem *router_read_body(const struct route *route, struct request *req)
{
    if (route->body == BODY_NONE || route->body == BODY_OWN || req->memo->resumed)
        return NULL;

    const struct config *config = req->scope->config;
    const char *encoding = request_variable(req, "HTTP_CONTENT_ENCODING");

    if (encoding && strcasecmp(encoding, "identity") != 0)
        return problem_new(req->scope, PROBLEM_UNSUPPORTED, "unsupported_encoding",
                           "This call takes no Content-Encoding. Send the body as it is.");
    if (route->body == BODY_FILE)
        return request_read_body(req, config->file_size, "file_too_large", "limits.file_size");
    if (route->body == BODY_BATCH)
        return read_json(req, config->batch_size, "limits.batch_size");
    return read_json(req, JSON_BODY_LIMIT, "the limit for this call");
}
