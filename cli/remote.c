#include "cli/remote.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/projects.h"

enum {
    CONNECT_SECONDS = 10,
    SILENT_SECONDS = 60,
    LONGEST_RETRY_SECONDS = 60,
    TRIES = 5,
    LARGEST_REPLY = 64 << 20,
};

static const char *from_environment(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static const struct problem *read_origin(const void *ctx, const char *url, struct origin *origin)
{
    if (!url)
        return USAGE(ctx,
                     "Say which server: set SAFEROOM_URL or give --url, such as "
                     "https://app.example.com. `saferoom dev` starts one and prints its address.");

    /* People paste the API's base. */
    const char *api = strstr(url, "/api/v1");

    if (origin_parse(ctx, api ? text_copy(ctx, url, (size_t)(api - url)) : url, origin) ||
        origin->wildcard)
        return USAGE(ctx, "The server's address must be like https://app.example.com, with no user "
                          "or path. Check --url or SAFEROOM_URL.");
    if (!origin->secure && !origin_is_loopback(origin))
        return USAGE(ctx, "%s is plain http, so anyone on the way could read the key. Use https.",
                     origin->text);
    return NULL;
}

static const struct problem *read_key(const void *ctx, const char *file, const char **key)
{
    const char *text = from_environment("SAFEROOM_KEY");
    struct bytes contents;

    if (file) {
        TRY(disk_read(ctx, file, &contents));
        text = contents.data + utf8_bom_length(contents);
    }
    if (!text)
        return USAGE(ctx,
                     "Set SAFEROOM_KEY to a key, or give --key-file FILE. `saferoom dev` prints "
                     "one, and `saferoom key create` makes one.");

    struct texts words = text_split(ctx, text, " \t\r\n");

    if (words.count != 1 || !text_equal(text_printable(ctx, words.items[0]), words.items[0]))
        return USAGE(ctx, "%s must hold one key and nothing else.", file ? file : "SAFEROOM_KEY");
    *key = words.items[0];
    return NULL;
}

static int close_remote(struct remote *remote)
{
    curl_easy_cleanup(remote->curl);
    return 0;
}

const struct problem *remote_open(const void *ctx, const struct options *options,
                                  struct remote **opened)
{
    struct remote *remote = *opened = NEW(ctx, struct remote);

    if (options->projects.count > 1)
        return USAGE(ctx, "Give --project once.");
    remote->project =
        options->projects.count ? options->projects.items[0] : from_environment("SAFEROOM_PROJECT");
    if (!remote->project)
        remote->project = "default";
    TRY(project_check_name(ctx, remote->project));
    TRY(read_origin(ctx, options->url ? options->url : from_environment("SAFEROOM_URL"),
                    &remote->origin));
    TRY(read_key(ctx, options->key_file, &remote->key));
    remote->curl = must(curl_easy_init());
    talloc_set_destructor(remote, close_remote);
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

static int note_sent(void *progress, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                     curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send;
    progress_show(progress, sent);
    return 0;
}

static struct curl_slist *make_headers(const void *ctx, const struct remote *remote,
                                       const struct remote_call *call)
{
    struct curl_slist *headers =
        must(curl_slist_append(NULL, CONCAT(ctx, "Authorization: Bearer ", remote->key)));

    must(curl_slist_append(headers, "Expect:"));
    must(curl_slist_append(headers, call->json ? "Content-Type: application/json"
                                               : "Content-Type: application/octet-stream"));
    if (call->idempotency_key)
        must(curl_slist_append(headers, CONCAT(ctx, "Idempotency-Key: ", call->idempotency_key)));
    return headers;
}

static void set_request(const void *ctx, const struct remote *remote,
                        const struct remote_call *call)
{
    struct bytes body = call->json ? json_encode(ctx, call->json) : call->body;
    const char *certificates = from_environment("SSL_CERT_FILE");
    CURL *curl = remote->curl;

    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, CONCAT(ctx, remote->origin.text, "/api/v1", call->path));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "saferoom/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    /* A proxy would take the key off this machine, in the clear if the address is http. */
    if (origin_is_loopback(&remote->origin))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (certificates)
        curl_easy_setopt(curl, CURLOPT_CAINFO, certificates);
    if (!text_equal(call->method, "GET")) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data ? body.data : "");
    }
    if (call->progress) {
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, note_sent);
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, call->progress);
    }
}

static const struct problem *not_saferoom(const void *ctx, const struct remote *remote, long status)
{
    return problem_new(
        ctx, PROBLEM_UNAVAILABLE, "unexpected_reply",
        "%s answered %ld, and not as Saferoom's API does. Check --url or SAFEROOM_URL.",
        remote->origin.text, status);
}

static const struct problem *refusal(const void *ctx, const struct remote *remote, long status,
                                     struct bytes body)
{
    const struct json *json;
    curl_off_t wait = 0;

    if (json_parse(ctx, body, &json) || !json_get_text(json, "code") ||
        !json_get_text(json, "detail"))
        return not_saferoom(ctx, remote, status);

    struct problem *problem =
        problem_new(ctx, status < 500 ? PROBLEM_INVALID : PROBLEM_UNAVAILABLE,
                    json_get_text(json, "code"), "%s%s", json_get_text(json, "detail"),
                    status == 401 ? " Check SAFEROOM_KEY or --key-file." : "");

    curl_easy_getinfo(remote->curl, CURLINFO_RETRY_AFTER, &wait);
    problem->retry_after_seconds = status == 429 || status == 503 ? wait : 0;
    problem->extra = json;
    return problem;
}

static const struct problem *send_once(const void *ctx, struct remote *remote,
                                       const struct remote_call *call, struct bytes *body)
{
    void *scratch = must(talloc_new(ctx));
    struct curl_slist *headers = make_headers(scratch, remote, call);
    struct buffer reply = {.ctx = ctx};
    char cause[CURL_ERROR_SIZE] = "";
    long status = 0;

    set_request(scratch, remote, call);
    curl_easy_setopt(remote->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(remote->curl, CURLOPT_WRITEFUNCTION, keep);
    curl_easy_setopt(remote->curl, CURLOPT_WRITEDATA, &reply);
    curl_easy_setopt(remote->curl, CURLOPT_ERRORBUFFER, cause);

    CURLcode outcome = curl_easy_perform(remote->curl);

    curl_easy_setopt(remote->curl, CURLOPT_ERRORBUFFER, NULL);
    curl_slist_free_all(headers);
    talloc_free(scratch);
    if (outcome != CURLE_OK)
        return problem_new(ctx, PROBLEM_UNAVAILABLE, "unreachable",
                           "No answer from %s (%s). Check that it is running, and --url or "
                           "SAFEROOM_URL.",
                           remote->origin.text, *cause ? cause : curl_easy_strerror(outcome));
    curl_easy_getinfo(remote->curl, CURLINFO_RESPONSE_CODE, &status);
    *body = buffer_bytes(&reply);
    return status < 300 ? NULL : refusal(ctx, remote, status, *body);
}

const struct problem *remote_fetch(const void *ctx, struct remote *remote,
                                   const struct remote_call *call, struct bytes *body)
{
    for (int tries = 1;; tries++) {
        const struct problem *problem = send_once(ctx, remote, call, body);
        int64_t wait = problem ? problem->retry_after_seconds : 0;

        if (wait <= 0 || wait > LONGEST_RETRY_SECONDS || tries == TRIES)
            return problem;
        terminal_note(ctx, "%s Trying again in %" PRId64 " s.", problem->detail, wait);
        clock_sleep(wait * SECOND_MS);
    }
}

const struct problem *remote_call(const void *ctx, struct remote *remote,
                                  const struct remote_call *call, const struct json **reply)
{
    struct bytes body = {0};

    TRY(remote_fetch(ctx, remote, call, &body));
    if (reply && (json_parse(ctx, body, reply) || (*reply)->type != JSON_OBJECT))
        return not_saferoom(ctx, remote, 200);
    return NULL;
}

const char *remote_project_path(const void *ctx, const struct remote *remote, const char *rest)
{
    return CONCAT(ctx, "/projects/", remote->project, rest);
}

const char *remote_port_path(const void *ctx, const struct remote *remote, int64_t port,
                             const char *rest)
{
    return remote_project_path(ctx, remote, text_format(ctx, "/ports/%" PRId64 "%s", port, rest));
}

struct json reply_list(const struct json *object, const char *name)
{
    const struct json *list = json_get(object, name);

    if (list && list->type == JSON_ARRAY)
        return *list;
    return (struct json){.type = JSON_ARRAY, .members = NULL, .count = 0};
}

const char *reply_text(const struct json *object, const char *name)
{
    const char *text = json_get_text(object, name);

    return text ? text : "";
}
