#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/records.h"
#include "cli/remote.h"
#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"

enum {
    PART_BYTES = 1 << 20,
    PART_RECORDS = 5000,
    PART_WAIT_MS = 1000,
    REJECTIONS_NAMED = 10,
    /* So that a pipe that never ends does not fill the memory. */
    REJECTIONS_KEPT = 1000,
};

struct sending {
    const void *ctx;
    const struct options *options;
    struct remote *remote;
    struct records *records;
    struct buffer part;
    int64_t numbers[PART_RECORDS];
    size_t count;
    int64_t due_at; /* of the part, if records trickle in with no pause */
    int64_t accepted;
    int64_t rejected;
    struct json *rejections;
    char *last_id;
};

static void note_rejections(struct sending *sending, const struct json *reply)
{
    struct json rejected = reply_list(reply, "rejected");
    const char *unit = records_unit(sending->records);

    for (size_t i = 0; i < rejected.count; i++, sending->rejected++) {
        size_t index = (size_t)json_get_integer(rejected.members[i].value, "index", 0);
        const char *detail = reply_text(rejected.members[i].value, "detail");
        int64_t number = index < sending->count ? sending->numbers[index] : 0;

        if (!sending->options->json && sending->rejected < REJECTIONS_NAMED)
            terminal_note(reply, "Rejected %s %" PRId64 ": %s", unit, number, detail);
        if (sending->rejected >= REJECTIONS_KEPT)
            continue;

        struct json *rejection = json_object(sending->rejections);

        JSON_SET(rejection, unit, number);
        JSON_SET(rejection, "detail", CONCAT(rejection, detail));
        JSON_PUSH(sending->rejections, rejection);
    }
}

/* Each part has an idempotency key, so one that is sent again is stored once. */
static const struct problem *send_part(struct sending *sending)
{
    if (!sending->count)
        return NULL;

    void *scratch = must(talloc_new(sending->ctx));
    const struct json *reply = NULL;
    const struct problem *problem =
        remote_call(scratch, sending->remote,
                    CALL("POST", "/errors", .body = buffer_bytes(&sending->part),
                         .idempotency_key = hex_encode(scratch, random_bytes(scratch, 16))),
                    &reply);

    if (problem && !text_equal(problem->code, "all_rejected"))
        return problem_at(scratch,
                          text_format(scratch, "Stopped at %s %" PRId64 ", with %" PRId64 " stored",
                                      records_unit(sending->records), sending->numbers[0],
                                      sending->accepted),
                          problem);
    if (problem)
        reply = problem->extra;

    struct json ids = reply_list(reply, "ids");

    if (ids.count && ids.members[ids.count - 1].value->type == JSON_STRING) {
        talloc_free(sending->last_id);
        sending->last_id = CONCAT(sending->ctx, ids.members[ids.count - 1].value->string.data);
    }
    sending->accepted += json_get_integer(reply, "accepted", 0);
    note_rejections(sending, reply);
    sending->count = sending->part.length = 0;
    talloc_free(scratch);
    return NULL;
}

static const struct problem *send_all(struct sending *sending, int64_t size)
{
    struct progress progress = progress_start("Sending", size);

    for (enum record_kind kind = RECORD_READ; kind != RECORD_END;) {
        struct record record = {0};

        TRY(records_next(sending->records, &kind, &record));
        if (kind != RECORD_READ || sending->count == PART_RECORDS ||
            sending->part.length + record.json.length > PART_BYTES ||
            (sending->count && clock_steady() >= sending->due_at)) {
            TRY(send_part(sending));
            progress_show(&progress, records_bytes_read(sending->records));
        }
        if (!sending->count)
            sending->due_at = clock_steady() + PART_WAIT_MS;
        if (kind == RECORD_READ) {
            buffer_add(&sending->part, record.json.data, record.json.length);
            buffer_add_text(&sending->part, "\n");
            sending->numbers[sending->count++] = record.number;
        }
    }
    return NULL;
}

static const struct problem *report(const void *ctx, const struct sending *sending)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "accepted", sending->accepted);
    JSON_SET(json, "last_id", sending->last_id);
    JSON_SET(json, "rejected_count", sending->rejected);
    JSON_SET(json, "rejected", sending->rejections);
    if (sending->options->json)
        print_json(ctx, json);
    else
        terminal_print(ctx, text_format(ctx, "Stored %" PRId64 " %s.%s%s", sending->accepted,
                                        sending->accepted == 1 ? "error" : "errors",
                                        sending->last_id ? " The last is " : "",
                                        sending->last_id ? sending->last_id : ""));
    if (!sending->rejected)
        return NULL;
    return FAILED(ctx, "%" PRId64 " %s rejected.%s", sending->rejected,
                  sending->rejected == 1 ? "was" : "were",
                  sending->accepted || sending->options->text
                      ? ""
                      : " For a log that is not JSON, add --text.");
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct records_order order = {STDIN_FILENO, "standard input", options->text, options->source};
    struct sending *sending = NEW(ctx, struct sending);
    struct texts arguments = options->arguments;
    struct stat status = {0};

    if (!arguments.count || !text_equal(arguments.items[0], "send") || arguments.count > 2 ||
        (arguments.count == 1 && isatty(STDIN_FILENO)))
        return USAGE(ctx, "Say `saferoom errors send FILE`, or pipe the errors in.");
    if (options->source && !options->text)
        return USAGE(ctx, "--source goes with --text. In JSON, give each error a \"source\".");
    TRY(remote_open(ctx, options, &sending->remote));
    if (arguments.count == 2 && !text_equal(arguments.items[1], "-")) {
        order.name = arguments.items[1];
        order.fd = open(order.name, O_RDONLY | O_CLOEXEC);
    }
    if (order.fd < 0 || fstat(order.fd, &status) != 0)
        return problem_from_errno(ctx, "read", order.name);
    sending->ctx = sending->part.ctx = ctx;
    sending->options = options;
    sending->records = records_open(ctx, &order);
    sending->rejections = json_array(ctx);
    TRY(send_all(sending, S_ISREG(status.st_mode) ? status.st_size : 0));
    return report(ctx, sending);
}

const struct command command_errors = {
    "errors",
    "Send errors from a file or a pipe",
    "Usage: saferoom errors send [FILE] [OPTION]...\n\n"
    "Sends the errors in FILE, or else standard input: JSON Lines, an array or one object. Only\n"
    "\"message\" is needed. What comes from a pipe is sent as it arrives. Needs an ingest key.\n"
    "Exits with 3 if any was rejected; the others are stored.\n\n"
    "  --text           each line is a message, and the indented lines after it are its stack\n"
    "  --source NAME    with --text, where they come from\n" REMOTE_HELP,
    "text source " REMOTE_OPTIONS,
    run,
};
