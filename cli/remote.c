#include "cli/remote.h"

#include <inttypes.h>
#include <string.h>

#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/projects.h"

enum {
    LONGEST_RETRY_SECONDS = 60,
    TRIES = 5,
};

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
    return client_open(remote, options, &remote->client);
}

struct client_reply remote_send(const void *ctx, struct remote *remote,
                                const struct remote_call *call)
{
    void *scratch = must(talloc_new(ctx));
    const char *headers[] = {
        CONCAT(scratch, "Authorization: Bearer ", remote->key),
        call->json ? "Content-Type: application/json" : "Content-Type: application/octet-stream",
        CONCAT(scratch, "Idempotency-Key: ", call->idempotency_key),
    };
    struct client_request request = {
        .method = call->method,
        .origin = &remote->origin,
        .path = CONCAT(scratch, "/api/v1", call->path),
        .headers = {headers, COUNT(headers) - !call->idempotency_key},
        .body = call->json ? json_encode(scratch, call->json) : call->body,
        .chunked = call->chunked,
        .progress = call->progress,
    };
    struct client_reply reply = client_send(ctx, remote->client, &request);

    talloc_free(scratch);
    return reply;
}

static const struct problem *not_saferoom(const void *ctx, const struct remote *remote, long status)
{
    return problem_new(
        ctx, PROBLEM_UNAVAILABLE, "unexpected_reply",
        "%s answered %ld, and not as Saferoom's API does. Check --url or SAFEROOM_URL.",
        remote->origin.text, status);
}

static const struct problem *refusal(const void *ctx, const struct remote *remote,
                                     const struct client_reply *reply)
{
    long status = reply->status;
    const struct json *json;

    bool explained = !json_parse(ctx, reply->body, &json) && json_get_text(json, "code") &&
                     json_get_text(json, "detail");

    if (!explained && status == 413)
        return problem_new(
            ctx, PROBLEM_TOO_LARGE, "body_too_large",
            "A proxy in front of %s refuses a request of this size. Raise its limit.",
            remote->origin.text);
    if (!explained)
        return not_saferoom(ctx, remote, status);

    struct problem *problem =
        problem_new(ctx, status < 500 ? PROBLEM_INVALID : PROBLEM_UNAVAILABLE,
                    json_get_text(json, "code"), "%s%s", json_get_text(json, "detail"),
                    status == 401 ? " Check SAFEROOM_KEY or --key-file." : "");

    problem->retry_after_seconds = status == 429 || status == 503 ? reply->retry_after_seconds : 0;
    problem->extra = json;
    return problem;
}

static const struct problem *send_once(const void *ctx, struct remote *remote,
                                       const struct remote_call *call, struct bytes *body)
{
    struct client_reply reply = remote_send(ctx, remote, call);

    if (reply.breakage)
        return problem_new(ctx, PROBLEM_UNAVAILABLE, "unreachable",
                           "No answer from %s (%s). Check that it is running, and --url or "
                           "SAFEROOM_URL.",
                           remote->origin.text, reply.breakage);
    *body = reply.body;
    return reply.status < 300 ? NULL : refusal(ctx, remote, &reply);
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
