#include "fcgi/request.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/refusals.h"

enum {
    BODY_CHUNK = 65536,
    MAX_PAGE = 1000
};

const char *request_variable(const struct request *req, const char *name)
{
    return FCGX_GetParam(name, req->fcgi->envp);
}

static const char *variable_or_empty(const struct request *req, const char *name)
{
    const char *value = request_variable(req, name);

    return value ? value : "";
}

/* A keyed hash of a counter: as good as random, with no system call. */
static void make_id(char id[REQUEST_ID_LENGTH + 1])
{
    static _Thread_local unsigned char key[crypto_shorthash_KEYBYTES];
    static _Thread_local uint64_t count;
    unsigned char hash[crypto_shorthash_BYTES];

    if (count++ == 0)
        crypto_shorthash_keygen(key);
    crypto_shorthash(hash, (const unsigned char *)&count, sizeof(count), key);
    sodium_bin2hex(id, REQUEST_ID_LENGTH + 1, hash, sizeof(hash));
}

static void identify(struct request *req)
{
    struct scope *scope = req->scope;

    if (!req->memo->resumed)
        make_id(req->memo->request_id);
    scope->request_id = req->memo->request_id;
    scope->client_address = variable_or_empty(req, "REMOTE_ADDR");
    if (scope->config && scope->config->trusted_proxies.count)
        scope->client_address =
            network_client(scope, scope->config->trusted_proxies, scope->client_address,
                           request_variable(req, "HTTP_X_FORWARDED_FOR"));
    req->logged = (struct log_request){scope->request_id, scope->client_address, req->method, NULL};
}

/* Each server decodes PATH_INFO in its own way, so only REQUEST_URI is read. */
void request_init(struct request *req, struct scope *scope, struct responder *responder,
                  FCGX_Request *fcgi, struct memo *memo)
{
    *req = (struct request){.scope = scope, .responder = responder, .fcgi = fcgi, .memo = memo};

    const char *target = variable_or_empty(req, "REQUEST_URI");
    size_t path_length = strcspn(target, "?");

    req->method = variable_or_empty(req, "REQUEST_METHOD");
    req->path = text_copy(scope, target, path_length);
    req->query = target + path_length + (target[path_length] == '?');
    identify(req);
}

const char *request_host(const struct request *req)
{
    char *host = CONCAT(req->scope, variable_or_empty(req, "HTTP_HOST"));
    char *colon = strrchr(host, ':');

    if (colon && !strchr(colon, ']'))
        *colon = '\0';
    for (char *at = host; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return host;
}

const char *request_param(const struct request *req, const char *name)
{
    for (size_t i = 0; i < REQUEST_MAX_PARAMS && req->params[i].value; i++)
        if (req->params[i].name.length == strlen(name) &&
            memcmp(req->params[i].name.data, name, strlen(name)) == 0)
            return req->params[i].value;
    return NULL;
}

const struct problem *request_query(const struct request *req, const char *name, const char **value)
{
    size_t name_length = strlen(name);

    for (const char *at = req->query; *at; at += *at == '&') {
        const char *pair = at;

        at += strcspn(at, "&");
        if (strncmp(pair, name, name_length) != 0 || pair[name_length] != '=' ||
            pair + name_length + 1 == at)
            continue;

        char *encoded =
            text_copy(req->scope, pair + name_length + 1, (size_t)(at - pair) - name_length - 1);

        for (char *plus = encoded; (plus = strchr(plus, '+'));)
            *plus = ' ';
        *value = url_decode(req->scope, bytes_of(encoded));
        if (!*value || !utf8_is_valid(bytes_of(*value)))
            return problem_new(req->scope, PROBLEM_INVALID, "invalid_query",
                               "\"%s\" is not percent-encoded UTF-8.", name);
    }
    return NULL;
}

const struct problem *request_query_integer(const struct request *req, const char *name,
                                            int64_t least, int64_t most, int64_t *value)
{
    const char *text = NULL;

    TRY(request_query(req, name, &text));
    if (!text)
        return NULL;
    if (!text_to_integer(text, value))
        return problem_new(req->scope, PROBLEM_INVALID, "invalid_query",
                           "\"%s\" must be a whole number, not \"%s\".", name,
                           text_excerpt(req->scope, text));
    return field_check_range(req->scope, name, *value, least, most);
}

const struct problem *request_page(const struct request *req, int64_t usual_limit,
                                   struct page *page)
{
    const char *cursor = NULL;

    *page = (struct page){.limit = usual_limit};
    TRY(request_query_integer(req, "limit", 1, MAX_PAGE, &page->limit));
    TRY(request_query(req, "cursor", &cursor));
    if (cursor && !(page->after = base64url_decode_text(req->scope, cursor)))
        return page_bad_cursor(req->scope);
    return NULL;
}

struct texts request_tags(const struct request *req, const char *name)
{
    struct texts tags = text_split(req->scope, variable_or_empty(req, name), ",");

    for (size_t i = 0; i < tags.count; i++) {
        const char *tag = tags.items[i] + (text_starts_with(tags.items[i], "W/") ? 2 : 0);

        tag += *tag == '"';
        tags.items[i] = text_copy(req->scope, tag, strcspn(tag, "\""));
    }
    return tags;
}

int request_read(struct request *req, char *into, int room)
{
    FCGX_Stream *in = req->fcgi->in;
    int64_t length = 0;
    int count;

    if (!in)
        return 0;
    text_to_integer(variable_or_empty(req, "CONTENT_LENGTH"), &length);
    /* An HTTP/2 body of unknown length has empty pieces. mod_fcgid sends each as an empty record,
     * which libfcgi takes for the end. */
    while (!(count = FCGX_GetStr(into, room, in)) && req->memo->body_read < length &&
           !FCGX_GetError(in))
        in->isClosed = false;
    req->memo->body_read += count;
    return count;
}

const struct problem *request_read_body(struct request *req, int64_t limit, const char *code,
                                        const char *limit_name)
{
    struct buffer body = {.ctx = req->scope};
    int64_t declared = -1; /* a chunked upload may come with no length */
    int64_t claimed = -1;

    text_to_integer(variable_or_empty(req, "CONTENT_LENGTH"), &declared);
    /* Apache's template passes on the length that the client gave, which mod_fcgid overwrites. */
    text_to_integer(variable_or_empty(req, "HTTP_SAFEROOM_LENGTH"), &claimed);
    if (claimed > declared)
        declared = claimed;
    for (int count = 1; count > 0 && declared <= limit && (int64_t)body.length <= limit;) {
        /* One more than is expected, to meet the end of the stream without growing the buffer. */
        int64_t rest = declared - (int64_t)body.length;
        int room = rest >= 0 ? (int)rest + 1 : BODY_CHUNK;

        count = request_read(req, buffer_reserve(&body, (size_t)room), room);
        buffer_advance(&body, (size_t)count);
    }
    if (declared > limit || (int64_t)body.length > limit)
        return problem_new(req->scope, PROBLEM_TOO_LARGE, code,
                           "The body is larger than %s, which is %s. Send less at once.",
                           limit_name, text_of_size(req->scope, limit));
    if (!req->fcgi->in || FCGX_GetError(req->fcgi->in) || (int64_t)body.length < declared)
        return refusal_cut_off(req->scope);
    req->body = buffer_bytes(&body);
    return NULL;
}

const struct problem *request_server_refusal(const struct request *req)
{
    int64_t status = 0;

    text_to_integer(variable_or_empty(req, "REDIRECT_STATUS"), &status);
    return status >= 400 ? refusal_by_server(req->scope, req->scope->config, (int)status) : NULL;
}
