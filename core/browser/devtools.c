#include "core/browser/devtools.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/browser/launcher.h"

enum {
    CALL_TIMEOUT_MS = 60000,
    READ_BYTES = 65536,
    LONGEST_MESSAGE = 64 << 20
};

struct devtools {
    int pipe;
    int complaints;
    const char *session;
    int64_t last_id;
    struct buffer input; /* messages, each ended by a NUL */
    const char *last_words;
};

#define FAILURE(ctx, ...) problem_new(ctx, PROBLEM_UNAVAILABLE, "browser_failed", __VA_ARGS__)

/* Keeps the last line of standard error that could explain an end. Most are noise. */
static void hear_complaints(struct devtools *devtools)
{
    static const char *const marks[] = {"saferoom: ", "bwrap: ", "FATAL:", "No usable sandbox"};
    void *ctx = must(talloc_new(devtools));
    char *text = must(talloc_zero_size(ctx, READ_BYTES + 1));

    if (read(devtools->complaints, text, READ_BYTES) > 0) {
        struct texts lines = text_split(ctx, text, "\n");

        for (size_t i = 0; i < lines.count * COUNT(marks); i++) {
            const char *found = strstr(lines.items[i / COUNT(marks)], marks[i % COUNT(marks)]);

            if (!found)
                continue;
            talloc_free((void *)devtools->last_words);
            found += i % COUNT(marks) == 0 ? strlen(marks[0]) : 0;
            devtools->last_words =
                CONCAT(devtools, text_shorten(ctx, text_printable(ctx, found), 400));
        }
    }
    talloc_free(ctx);
}

static const struct problem *gone(const void *ctx, struct devtools *devtools)
{
    hear_complaints(devtools);
    return FAILURE(ctx, "The unattended browser %s: %s",
                   devtools->session ? "was closed" : "did not start",
                   devtools->last_words ? devtools->last_words : "it crashed.");
}

/* Waits for up to `timeout` milliseconds for more input. */
static const struct problem *listen_once(const void *ctx, struct devtools *devtools, int timeout)
{
    struct pollfd pipe = {devtools->pipe, POLLIN, 0};

    hear_complaints(devtools);
    if (poll(&pipe, 1, timeout) <= 0)
        return NULL;

    ssize_t count = read(devtools->pipe, buffer_reserve(&devtools->input, READ_BYTES), READ_BYTES);

    if (count <= 0 || devtools->input.length > LONGEST_MESSAGE)
        return gone(ctx, devtools);
    buffer_advance(&devtools->input, (size_t)count);
    return NULL;
}

const struct problem *devtools_check(const void *ctx, struct devtools *devtools)
{
    return listen_once(ctx, devtools, 0);
}

static const struct problem *next_message(const void *ctx, struct devtools *devtools,
                                          int64_t give_up_at, const struct json **message)
{
    struct buffer *input = &devtools->input;
    size_t length = 0;

    while ((length += strlen(buffer_text(input) + length)) == input->length) {
        if (clock_steady() >= give_up_at)
            return FAILURE(ctx, "The unattended browser stopped answering, and was closed.");
        TRY(listen_once(ctx, devtools, (int)SECOND_MS));
    }
    TRY(json_parse_lenient(ctx, (struct bytes){input->data, length}, message));
    input->length -= length + 1;
    memmove(input->data, input->data + length + 1, input->length + 1);
    return NULL;
}

const struct problem *devtools_call(const void *ctx, struct devtools *devtools, const char *method,
                                    const struct json *params, const struct json **result)
{
    int64_t give_up_at = clock_steady() + CALL_TIMEOUT_MS;
    struct json *call = json_object(ctx);
    const struct json *reply = NULL;

    JSON_SET(call, "id", ++devtools->last_id);
    JSON_SET(call, "method", method);
    JSON_SET(call, "params", params);
    if (devtools->session)
        JSON_SET(call, "sessionId", devtools->session);

    struct bytes text = json_encode(ctx, call);

    if (send(devtools->pipe, text.data, text.length + 1, MSG_NOSIGNAL) < 0)
        return gone(ctx, devtools);
    while (json_get_integer(reply, "id", 0) != devtools->last_id)
        TRY(next_message(ctx, devtools, give_up_at, &reply));
    if (json_get(reply, "error"))
        return FAILURE(ctx, "The unattended browser refused %s: %s", method,
                       text_excerpt(ctx, json_encode(ctx, json_get(reply, "error")).data));
    if (result)
        *result = json_get(reply, "result");
    return NULL;
}

const struct problem *devtools_evaluate(const void *ctx, struct devtools *devtools,
                                        const char *script, const struct json **value)
{
    struct json *params = json_object(ctx);
    const struct json *result = NULL;

    JSON_SET(params, "expression", script);
    JSON_SET(params, "awaitPromise", (bool)true);
    JSON_SET(params, "returnByValue", (bool)true);
    TRY(devtools_call(ctx, devtools, "Runtime.evaluate", params, &result));

    const char *thrown = json_get_text(json_get(result, "result"), "description");

    if (json_get(result, "exceptionDetails"))
        return FAILURE(ctx, "The unattended browser could not open the preview: %s",
                       text_excerpt(ctx, thrown ? thrown : "its page failed."));
    if (value)
        *value = json_get(json_get(result, "result"), "value");
    return NULL;
}

static int close_browser(struct devtools *devtools)
{
    close(devtools->pipe);
    close(devtools->complaints);
    return 0;
}

const struct problem *devtools_open(const void *ctx, int launcher, struct devtools **opened)
{
    struct devtools *devtools = NEW(ctx, struct devtools);
    struct json *tab = json_object(devtools);
    struct json *attachment = json_object(devtools);
    const struct json *result = NULL;

    devtools->input.ctx = devtools;
    if (!launcher_order(launcher, &devtools->pipe, &devtools->complaints))
        return FAILURE(ctx, "The unattended browser did not start: its launcher is gone. Restart "
                            "the worker.");
    talloc_set_destructor(devtools, close_browser);
    *opened = devtools;
    JSON_SET(tab, "url", "about:blank");
    TRY(devtools_call(ctx, devtools, "Target.createTarget", tab, &result));
    JSON_SET(attachment, "targetId", json_get_text(result, "targetId"));
    JSON_SET(attachment, "flatten", (bool)true);
    TRY(devtools_call(ctx, devtools, "Target.attachToTarget", attachment, &result));
    devtools->session = json_get_text(result, "sessionId");
    return devtools->session ? NULL : gone(ctx, devtools);
}
