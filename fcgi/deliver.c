#include "fcgi/deliver.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/assets.h"

/* Below the first, the saving is less than a packet. Above the second, the first reader would wait
 * longer for the compression than it saves. */
enum {
    LEAST_TO_COMPRESS = 512,
    MOST_TO_COMPRESS = 16 << 20
};

static bool accepts(struct texts codings, const char *name)
{
    size_t length = strlen(name);

    for (size_t i = 0; i < codings.count; i++) {
        const char *coding = codings.items[i];
        const char *quality = strcasestr(coding, "q=");

        if (strcspn(coding, "; ") == length && strncasecmp(coding, name, length) == 0)
            return !quality || strtod(quality + 2, NULL) > 0;
    }
    return false;
}

enum encoding deliver_encoding(const struct request *req, int64_t size)
{
    const char *header = request_variable(req, "HTTP_ACCEPT_ENCODING");

    if (!header || size < LEAST_TO_COMPRESS || size > MOST_TO_COMPRESS ||
        request_variable(req, "HTTP_RANGE"))
        return ENCODING_IDENTITY;

    struct texts codings = text_split(req->scope, header, ",");

    if (accepts(codings, encoding_name(ENCODING_BROTLI)))
        return ENCODING_BROTLI;
    return accepts(codings, encoding_name(ENCODING_GZIP)) ? ENCODING_GZIP : ENCODING_IDENTITY;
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

const struct problem *deliver(const struct request *req, struct response *res,
                              const struct rendition *rendition, const char *type)
{
    struct texts held = request_tags(req, "HTTP_IF_NONE_MATCH");

    res->tag = rendition_tag(req->scope, rendition);
    if (texts_contain(held, res->tag) || texts_contain(held, "*"))
        return respond_empty(res, 304);
    /* Both servers answer Range for a file, and neither does it rightly for a body from us. */
    TRY(spool_fetch(req->scope, rendition, request_variable(req, "HTTP_RANGE"), &res->body));
    TRY(check_ranges(req, res));
    if (rendition->encoding != ENCODING_IDENTITY)
        response_header(res, "Content-Encoding", encoding_name(rendition->encoding));
    res->type = type;
    return NULL;
}

const struct problem *deliver_bytes(const struct request *req, struct response *res,
                                    const char *type, struct bytes body)
{
    enum encoding encoding = deliver_encoding(req, (int64_t)body.length);

    response_header(res, "Vary", "Accept-Encoding");
    if (encoding != ENCODING_IDENTITY)
        response_header(res, "Content-Encoding", encoding_name(encoding));
    return respond_bytes(res, 200, type, encoding_apply(req->scope, encoding, body));
}

const struct problem *deliver_asset(const struct request *req, struct response *res,
                                    const char *type, struct bytes body)
{
    res->tag = CONCAT(req->scope, assets_version, "-",
                      encoding_name(deliver_encoding(req, (int64_t)body.length)));
    if (texts_contain(request_tags(req, "HTTP_IF_NONE_MATCH"), res->tag))
        return respond_empty(res, 304);
    return deliver_bytes(req, res, type, body);
}
