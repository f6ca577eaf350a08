#include <inttypes.h>

#include "cli/remote.h"
#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"

enum {
    POLL_MS = 200
};

static bool is_over(const struct json *run)
{
    const char *status = json_get_text(run, "status");

    return !text_equal(status, "queued") && !text_equal(status, "running");
}

static const struct problem *create(const void *ctx, struct remote *remote,
                                    const struct options *options, const struct json **run)
{
    struct json *order = json_object(ctx);

    JSON_SET(order, "error_id", options->arguments.count ? options->arguments.items[0] : NULL);
    JSON_SET(order, "group_id", options->group);
    JSON_SET(order, "from", options->from);
    JSON_SET(order, "to", options->to);
    JSON_SET(order, "question", options->question);
    return remote_call(ctx, remote,
                       CALL("POST", "/diagnoses", order,
                            .idempotency_key = hex_encode(ctx, random_bytes(ctx, 16))),
                       run);
}

static const struct problem *get(const void *ctx, struct remote *remote, const char *id,
                                 const char *rest, const struct json **reply)
{
    int64_t number;

    if (!id_parse(id, &number))
        return USAGE(ctx, "A run's id is 16 hex digits, not \"%s\".", text_excerpt(ctx, id));
    return remote_call(ctx, remote, CALL("GET", .path = CONCAT(ctx, "/diagnoses/", id, rest)),
                       reply);
}

static void note_event(const void *ctx, const struct json *event)
{
    const char *type = json_get_text(event, "type");
    const char *step = reply_text(event, "step");
    int64_t duration = json_get_integer(event, "duration_ms", 0);

    if (text_equal(type, "evidence"))
        terminal_note(ctx, "Looked up %s (%" PRId64 " ms)", reply_text(event, "tool"), duration);
    else if (text_equal(type, "model_reply"))
        terminal_note(ctx, "The model replied (%" PRId64 " ms)", duration);
    else if (text_equal(type, "step_failed"))
        terminal_note(ctx, "Step %s failed: %s", step,
                      reply_text(json_get(event, "error"), "message"));
}

static const char *describe_progress(const void *ctx, const struct json *run, int64_t elapsed)
{
    const struct json *tokens = json_get(run, "tokens");
    const char *notice = json_get_text(run, "notice");

    return text_format(
        ctx, "%" PRId64 " s, %" PRId64 " tokens: %s", elapsed / SECOND_MS,
        json_get_integer(tokens, "input", 0) + json_get_integer(tokens, "output", 0),
        notice ? notice : CONCAT(ctx, reply_text(run, "phase"), " ", reply_text(run, "step")));
}

/* The run is read before its events, so that those of a run that is over are all there. */
static const struct problem *await_end(const void *ctx, struct remote *remote, const char *id,
                                       const struct json **run)
{
    int64_t started = clock_steady();
    int64_t since = 0;

    for (void *scratch = must(talloc_new(ctx));; talloc_free_children(scratch)) {
        const struct json *trail = NULL;

        TRY(get(scratch, remote, id, "", run));
        TRY(get(scratch, remote, id, text_format(scratch, "/events?since=%" PRId64, since),
                &trail));

        struct json events = reply_list(trail, "events");

        for (size_t i = 0; i < events.count; i++)
            note_event(scratch, events.members[i].value);
        since = json_get_integer(trail, "next", since);
        if (is_over(*run))
            return NULL;
        terminal_status(describe_progress(scratch, *run, clock_steady() - started));
        clock_sleep(POLL_MS);
    }
}

static const char *join_strings(const void *ctx, struct json list, const char *separator)
{
    struct texts texts = {0};

    for (size_t i = 0; i < list.count; i++)
        if (list.members[i].value->type == JSON_STRING)
            APPEND(ctx, texts.items, texts.count, list.members[i].value->string.data);
    return texts_join(ctx, texts, separator);
}

static void print_diagnosis(const void *ctx, const struct json *diagnosis)
{
    struct json evidence = reply_list(diagnosis, "evidence");
    struct json actions = reply_list(diagnosis, "next_actions");
    struct buffer text = {.ctx = ctx};

    buffer_add_format(&text, "%s\n\nLikely cause\n  %s\n", reply_text(diagnosis, "summary"),
                      reply_text(diagnosis, "likely_cause"));
    if (evidence.count)
        buffer_add_text(&text, "\nEvidence\n");
    for (size_t i = 0; i < evidence.count; i++) {
        const char *ids = join_strings(ctx, reply_list(evidence.members[i].value, "ids"), ", ");

        buffer_add_format(&text, "  - %s%s\n", reply_text(evidence.members[i].value, "text"),
                          *ids ? CONCAT(ctx, " [", ids, "]") : "");
    }
    if (actions.count)
        buffer_add_format(&text, "\nNext\n  - %s\n", join_strings(ctx, actions, "\n  - "));
    buffer_add_format(&text, "\n%s\n", reply_text(diagnosis, "label"));
    terminal_print(ctx, buffer_text(&text));
}

static const struct problem *report(const void *ctx, const struct options *options,
                                    const struct json *run)
{
    const struct json *diagnosis = json_get(run, "diagnosis");
    const char *id = reply_text(run, "id");

    if (options->json) {
        print_json(ctx, run);
    } else if (json_get(diagnosis, "summary")) {
        print_diagnosis(ctx, diagnosis);
    } else if (!is_over(run)) {
        terminal_print(ctx, id);
        terminal_note(ctx, "The run is %s. To follow it: saferoom diagnose --run %s --wait",
                      reply_text(run, "status"), id);
    }
    if (!is_over(run) || text_equal(json_get_text(run, "status"), "succeeded"))
        return NULL;
    return FAILED(ctx, "Run %s: %s. %s", id, reply_text(run, "status"),
                  reply_text(json_get(run, "error"), "message"));
}

static const struct problem *diagnose(const void *ctx, const struct options *options)
{
    size_t subjects = options->arguments.count + (options->group != NULL) +
                      (options->from || options->to) + (options->run != NULL);
    const struct json *run = NULL;
    struct remote *remote;

    if (subjects != 1 || !options->from != !options->to || (options->run && options->question))
        return USAGE(ctx, "Give one of an error's id, --group ID, --from TIME --to TIME, or for a "
                          "run that was started, only --run ID.");
    TRY(remote_open(ctx, options, &remote));
    TRY(options->run ? get(ctx, remote, options->run, "", &run)
                     : create(ctx, remote, options, &run));
    if (options->wait) {
        terminal_note(ctx, "Following run %s. It goes on if you stop this.", reply_text(run, "id"));
        TRY(await_end(ctx, remote, reply_text(run, "id"), &run));
    }
    return report(ctx, options, run);
}

const struct command command_diagnose = {
    "diagnose",
    "Start a diagnosis of an error, and follow it",
    "Usage: saferoom diagnose ERROR_ID | --group ID | --from TIME --to TIME [OPTION]...\n"
    "       saferoom diagnose --run ID [OPTION]...\n\n"
    "Starts a diagnosis and prints its id, or shows one that was started. Needs an operator key.\n"
    "Times are like 2026-03-01T12:00:00Z. Exits with 3 if the run failed or was cancelled.\n\n"
    "  --wait           show its steps as they happen, and then the diagnosis\n"
    "  --question TEXT  what you want to know\n" REMOTE_HELP,
    "group from to run wait question " REMOTE_OPTIONS,
    diagnose,
};
