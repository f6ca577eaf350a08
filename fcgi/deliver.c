#include "fcgi/deliver.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/assets.h"
#include "core/base/memory.h"
#include "fcgi/process.h"

enum encoding deliver_encoding(const struct request *req, int64_t size)
{
    if (!encoding_pays(size) || request_variable(req, "HTTP_RANGE"))
        return ENCODING_IDENTITY;
    return encoding_accepted(request_variable(req, "HTTP_ACCEPT_ENCODING"));
}

static bool is_satisfiable(const char *range, int64_t size)
{
    char *end;
    long long first = strtoll(range, &end, 10);

    if (*range == '-')
        return first < 0 && !*end;
    if (end == range || *end++ != '-' || first >= size)
        return false;
    return !*end || (strtoll(end, &end, 10) >= first && !*end);
}

/* The web server cuts the ranges, but lighttpd's own 416 would lose our headers. */
static const struct problem *check_ranges(const struct request *req, struct response *res)
{
    static const char unit[] = "bytes=";
    const char *header = request_variable(req, "HTTP_RANGE");
    struct texts validators = request_tags(req, "HTTP_IF_RANGE");

    if (!header || strncasecmp(header, unit, strlen(unit)) != 0 || res->body.size == 0 ||
        (validators.count && !texts_contain(validators, res->tag)))
        return NULL;

    struct texts ranges = text_split(req->scope, header + strlen(unit), ",");

    for (size_t i = 0; i < ranges.count; i++)
        if (is_satisfiable(ranges.items[i], res->body.size))
            return NULL;
    response_header(res, "Content-Range",
                    text_format(req->scope, "bytes */%lld", (long long)res->body.size));
    return problem_new(req->scope, PROBLEM_WRONG_RANGE, "invalid_range",
                       "The range is malformed, or lies past the end of the file.");
}

/* Up to this size, a body is cheaper to pass through FastCGI than to hand over as a file, for which
 * Apache starts the request again. */
static int64_t most_to_pass_through(const struct request *req)
{
    /* Both servers answer Range for a file, and neither does it rightly for a body from us. */
    if (request_variable(req, "HTTP_RANGE"))
        return SPOOL_BY_NAME;
    return req->responder->process->server == SERVER_APACHE ? 48 << 10 : 8 << 10;
}

const struct problem *deliver(const struct request *req, struct response *res,
                              const struct rendition *rendition, const char *type)
{
    struct texts held = request_tags(req, "HTTP_IF_NONE_MATCH");

    res->tag = rendition_tag(req->scope, rendition);
    if (texts_contain(held, res->tag) || texts_contain(held, "*"))
        return respond_empty(res, 304);
    TRY(spool_fetch(req->scope, rendition, most_to_pass_through(req), &res->body));
    TRY(check_ranges(req, res));
    if (rendition->encoding != ENCODING_IDENTITY)
        response_header(res, "Content-Encoding", encoding_name(rendition->encoding));
    res->type = type;
    return NULL;
}

static const struct problem *send_encoded(struct response *res, const char *type,
                                          enum encoding encoding, struct bytes encoded)
{
    response_header(res, "Vary", "Accept-Encoding");
    if (encoding != ENCODING_IDENTITY)
        response_header(res, "Content-Encoding", encoding_name(encoding));
    return respond_bytes(res, 200, type, encoded);
}

const struct problem *deliver_bytes(const struct request *req, struct response *res,
                                    const char *type, struct bytes body)
{
    enum encoding encoding = deliver_encoding(req, (int64_t)body.length);

    return send_encoded(res, type, encoding, encoding_apply(req->scope, encoding, body));
}

/* A process compresses each built-in asset once, and keeps it. */
static struct bytes encode_asset(struct bytes asset, enum encoding encoding)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct encoded_asset {
        const char *source;
        enum encoding encoding;
        struct bytes bytes;
    } * kept;
    static size_t count;
    size_t i = 0;

    pthread_mutex_lock(&lock);
    while (i < count && (kept[i].source != asset.data || kept[i].encoding != encoding))
        i++;
    if (i == count)
        APPEND(NULL, kept, count,
               (struct encoded_asset){asset.data, encoding, encoding_apply(kept, encoding, asset)});

    struct bytes bytes = kept[i].bytes;

    pthread_mutex_unlock(&lock);
    return bytes;
}

const struct problem *deliver_asset(const struct request *req, struct response *res,
                                    const char *type, struct bytes asset)
{
    enum encoding encoding = deliver_encoding(req, (int64_t)asset.length);

    res->tag = CONCAT(req->scope, assets_version, "-", encoding_name(encoding));
    if (texts_contain(request_tags(req, "HTTP_IF_NONE_MATCH"), res->tag))
        return respond_empty(res, 304);
    return send_encoded(res, type, encoding, encode_asset(asset, encoding));
}
