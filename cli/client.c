#include "cli/client.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "core/base/disk.h"
#include "core/base/memory.h"

enum {
    CONNECT_SECONDS = 10,
    SILENT_SECONDS = 60,
    LARGEST_REPLY = 64 << 20,
};

struct transfer {
    const struct client *client;
    const struct client_request *request;
    CURL *curl;
    struct buffer received;
    struct curl_slist *headers;
    struct curl_slist *routes;
    char cause[CURL_ERROR_SIZE];
};

const char *from_environment(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static const struct problem *read_address(const void *ctx, const char *given, const char **address)
{
    bool is_bare_ipv6 = *given != '[' && strchr(given, ':') != strrchr(given, ':');
    const char *host = is_bare_ipv6 ? CONCAT(ctx, "[", given, "]") : given;
    struct origin origin;

    if (origin_parse(ctx, CONCAT(ctx, "http://", host, ":1"), &origin) || origin.wildcard)
        return USAGE(ctx, "--address takes an IP address or a host name, with no port.");
    *address = origin.host;
    return NULL;
}

static int close_client(struct client *client)
{
    curl_easy_cleanup(client->curl);
    return 0;
}

const struct problem *client_open(const void *ctx, const struct options *options,
                                  struct client **opened)
{
    const char *file = options->ca_file ? options->ca_file : from_environment("SSL_CERT_FILE");
    struct client *client = *opened = NEW(ctx, struct client);

    if (file)
        TRY(disk_read(client, file, &client->authorities));
    if (file && !strstr(client->authorities.data, "CERTIFICATE-----"))
        return USAGE(ctx, "%s holds no certificate. Name a PEM file.", file);
    if (options->address)
        TRY(read_address(ctx, options->address, &client->address));
    client->curl = must(curl_easy_init());
    talloc_set_destructor(client, close_client);
    return NULL;
}

static size_t keep(const char *data, size_t size, size_t count, void *target)
{
    struct buffer *buffer = target;

    if (buffer->length > LARGEST_REPLY)
        return 0;
    buffer_add(buffer, data, size * count);
    return size * count;
}

static int note_progress(void *argument, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                         curl_off_t sent)
{
    const struct transfer *transfer = argument;

    (void)to_get, (void)got, (void)to_send;
    if (transfer->request->progress)
        progress_show(transfer->request->progress, sent);
    return transfer->client->interrupted && *transfer->client->interrupted;
}

static void set_connection(const void *ctx, struct transfer *transfer)
{
    const struct client *client = transfer->client;
    const struct client_request *request = transfer->request;
    struct curl_blob authorities = {(void *)client->authorities.data, client->authorities.length,
                                    CURL_BLOB_NOCOPY};
    CURL *curl = transfer->curl;

    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    /* A proxy would take the key off this machine, in the clear if the origin is http. */
    if (client->address || origin_is_loopback(request->origin))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    /* For the same reason, plain http goes only where its name leads. */
    if (client->address && request->origin->secure)
        transfer->routes = must(curl_slist_append(NULL, CONCAT(ctx, "::", client->address, ":")));
    curl_easy_setopt(curl, CURLOPT_CONNECT_TO, transfer->routes);
    if (authorities.len)
        curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &authorities);
    if (!request->handshake_only)
        return;
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_CERTINFO, 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, request->unverified & ANY_ISSUER ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, request->unverified & ANY_NAME ? 0L : 2L);
}

static void set_request(const void *ctx, struct transfer *transfer)
{
    const struct client_request *request = transfer->request;
    CURL *curl = transfer->curl;

    transfer->headers = must(curl_slist_append(NULL, "Expect:"));
    for (size_t i = 0; i < request->headers.count; i++)
        must(curl_slist_append(transfer->headers, request->headers.items[i]));
    if (request->chunked) {
        must(curl_slist_append(transfer->headers, "Transfer-Encoding: chunked"));
        curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
        curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
        curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    }
    curl_easy_setopt(curl, CURLOPT_URL, CONCAT(ctx, request->origin->text, request->path));
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "saferoom/" PACKAGE_VERSION);
    if (!text_equal(request->method, "GET")) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.data ? request->body.data : "");
    }
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer->received);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, note_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->cause);
}

static void add_field(struct json *fields, struct bytes given_name, const char *value)
{
    char *name = text_copy(fields, given_name.data, given_name.length);

    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (size_t i = 0; i < fields->count; i++) {
        struct json_member *at = &fields->members[i];

        if (text_equal(at->name, name)) {
            at->value = json_of_text(fields, CONCAT(fields, at->value->string.data, ", ", value));
            return;
        }
    }
    JSON_SET(fields, name, CONCAT(fields, value));
}

static struct json *read_headers(const void *ctx, CURL *curl)
{
    struct json *headers = json_object(ctx);

    for (struct curl_header *at = NULL; (at = curl_easy_nextheader(curl, CURLH_HEADER, -1, at));)
        add_field(headers, bytes_of(at->name), at->value);
    return headers;
}

static struct json *read_certificates(const void *ctx, CURL *curl)
{
    struct json *certificates = json_array(ctx);
    struct curl_certinfo *info = NULL;

    curl_easy_getinfo(curl, CURLINFO_CERTINFO, &info);
    for (int i = 0; info && i < info->num_of_certs; i++) {
        struct json *fields = json_object(certificates);

        for (const struct curl_slist *at = info->certinfo[i]; at; at = at->next) {
            const char *colon = strchr(at->data, ':');

            if (colon)
                add_field(fields, (struct bytes){at->data, (size_t)(colon - at->data)}, colon + 1);
        }
        JSON_PUSH(certificates, fields);
    }
    return certificates;
}

struct client_reply client_send(const void *ctx, struct client *client,
                                const struct client_request *request)
{
    /* A kept connection or a resumed session would bring no certificates. */
    CURL *curl = request->handshake_only ? must(curl_easy_init()) : client->curl;
    struct transfer transfer = {client, request, curl, .received = {.ctx = ctx}};
    struct client_reply reply = {0};
    curl_off_t wait = 0;

    set_connection(ctx, &transfer);
    set_request(ctx, &transfer);
    reply.outcome = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
    /* A server that has refused an upload may hang up under the rest of it. */
    if (reply.outcome != CURLE_OK && reply.status < 400)
        reply.breakage =
            *transfer.cause ? CONCAT(ctx, transfer.cause) : curl_easy_strerror(reply.outcome);
    curl_easy_getinfo(curl, CURLINFO_HTTP_VERSION, &reply.version);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &wait);
    reply.retry_after_seconds = wait;
    reply.headers = read_headers(ctx, curl);
    reply.body = buffer_bytes(&transfer.received);
    if (request->handshake_only) {
        reply.certificates = read_certificates(ctx, curl);
        curl_easy_cleanup(curl);
    } else {
        curl_easy_reset(curl);
    }
    curl_slist_free_all(transfer.headers);
    curl_slist_free_all(transfer.routes);
    return reply;
}
