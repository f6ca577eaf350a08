#include "cli/records.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/errors/batch.h"
#include "core/errors/pattern.h"

enum {
    READ_BYTES = 65536,
    PAUSE_MS = 200,
    /* Of a line, or of an array or indented object, which is read whole. */
    LARGEST_PIECE = 64 << 20,
    LARGEST_STACK = 65536,
};

struct records {
    struct records_order order;
    struct buffer input;
    size_t taken;    /* of `input` */
    size_t searched; /* from there, with no line break found */
    bool ended;
    bool paused;
    bool began;
    int64_t bytes_read;
    int64_t line;
    const struct json *document;
    struct buffer message; /* with as_text: the one whose stack may go on */
    int64_t message_line;
    bool in_traceback;
    void *scratch;
};

struct records *records_open(const void *ctx, const struct records_order *order)
{
    struct records *records = NEW(ctx, struct records);

    records->order = *order;
    records->input.ctx = records->message.ctx = records;
    records->scratch = must(talloc_new(records));
    buffer_reserve(&records->input, READ_BYTES);
    return records;
}

const char *records_unit(const struct records *records)
{
    return records->document ? "item" : "line";
}

int64_t records_bytes_read(const struct records *records)
{
    return records->bytes_read;
}

static struct bytes unread(const struct records *records)
{
    return (struct bytes){records->input.data + records->taken,
                          records->input.length - records->taken};
}

static const struct problem *read_more(struct records *records)
{
    struct buffer *input = &records->input;
    struct bytes rest = unread(records);

    if (rest.length > LARGEST_PIECE)
        return problem_new(records, PROBLEM_TOO_LARGE, "body_too_large",
                           "%s has a line or an array of more than %s. Send it as JSON Lines, "
                           "which may be of any length.",
                           records->order.name, text_of_size(records, LARGEST_PIECE));
    if (records->taken)
        memmove(input->data, rest.data, rest.length);
    input->length = rest.length;
    records->taken = 0;

    ssize_t count = read(records->order.fd, buffer_reserve(input, READ_BYTES), READ_BYTES);

    if (count < 0)
        return problem_from_errno(records, "read", records->order.name);
    buffer_advance(input, (size_t)count);
    records->bytes_read += count;
    records->ended = count == 0;
    records->paused = false;
    return NULL;
}

/* Reads until a whole line is at the front of the input. */
static const struct problem *await_line(struct records *records, enum record_kind *kind)
{
    for (;;) {
        struct bytes rest = unread(records);
        struct pollfd waiting = {.fd = records->order.fd, .events = POLLIN};

        *kind = rest.length ? RECORD_READ : RECORD_END;
        if (records->ended ||
            memchr(rest.data + records->searched, '\n', rest.length - records->searched))
            return NULL;
        records->searched = rest.length;
        if (!records->paused && poll(&waiting, 1, PAUSE_MS) == 0) {
            records->paused = true;
            *kind = RECORD_PAUSE;
            return NULL;
        }
        TRY(read_more(records));
    }
}

static struct bytes take_next_line(struct records *records)
{
    struct bytes rest = unread(records);
    struct bytes line = take_line(&rest);
    size_t bom = utf8_bom_length(line);

    records->taken = records->input.length - rest.length;
    records->searched = 0;
    records->line++;
    line = (struct bytes){line.data + bom, line.length - bom};
    line.length -= line.length && line.data[line.length - 1] == '\r';
    return line;
}

static const struct problem *read_document(struct records *records)
{
    const struct json *whole;

    while (!records->ended)
        TRY(read_more(records));

    const struct problem *problem = parse_logged(records, unread(records), &whole);

    if (problem)
        return problem_at(records, records->order.name, problem);

    struct json *alone = json_array(records);

    JSON_PUSH(alone, whole);
    records->document = whole->type == JSON_ARRAY ? whole : alone;
    records->line = 0;
    return NULL;
}

/* The first line that is not blank tells what kind of input it is. */
static const struct problem *look_at_start(struct records *records, struct bytes line)
{
    static struct pattern not_utf8 = {.source = "^(?:\\x1f\\x8b|\\xff\\xfe|\\xfe\\xff)"};
    static struct pattern document = {
        .source = "^\\s*+(?:\\[\\s*+(?:[{\\]]|$)|\\{\\s*+$|\\{\\s*+\".*,\\s*+$)"};

    records->began = true;
    if (pattern_find(&not_utf8, line, NULL))
        return problem_new(records, PROBLEM_INVALID, "invalid_encoding",
                           "%s is gzip or UTF-16. Pipe it through `zcat` or `iconv -f UTF-16 -t "
                           "UTF-8`.",
                           records->order.name);
    if (records->order.as_text || !pattern_find(&document, line, NULL))
        return NULL;
    records->taken = (size_t)(line.data - records->input.data);
    return read_document(records);
}

static enum record_kind next_item(struct records *records, struct record *record)
{
    if ((size_t)records->line == records->document->count)
        return RECORD_END;
    record->json = json_encode(records->scratch, records->document->members[records->line].value);
    record->number = ++records->line;
    return RECORD_READ;
}

static void end_message(struct records *records, struct record *record)
{
    struct json *json = json_object(records->scratch);
    struct bytes stack = buffer_bytes(&records->message);

    JSON_SET(json, "message", take_line(&stack));
    if (stack.length)
        JSON_SET(json, "stack", stack);
    if (records->order.source)
        JSON_SET(json, "source", records->order.source);
    *record = (struct record){json_encode(json, json), records->message_line};
    records->message.length = 0;
}

/* Java and Python print parts of a stack at the margin. Python ends one with its exception. */
static bool continues_stack(const struct records *records, struct bytes line)
{
    static struct pattern goes_on = {
        .source = "^(?:[ \\t]|Caused by: |Traceback \\(most recent call last\\):"
                  "|During handling of the above exception|The above exception was the direct)"};

    return records->in_traceback || pattern_find(&goes_on, line, NULL);
}

/* Returns whether the line ended the message before it. */
static bool add_text_line(struct records *records, struct bytes line, struct record *record)
{
    struct buffer *message = &records->message;
    bool ends = message->length && !continues_stack(records, line);

    if (*line.data != ' ' && *line.data != '\t')
        records->in_traceback = text_starts_with(line.data, "Traceback (most recent call last):");
    if (ends)
        end_message(records, record);
    if (message->length > LARGEST_STACK)
        return false;
    if (message->length)
        buffer_add_text(message, "\n");
    else
        records->message_line = records->line;
    buffer_add(message, line.data, line.length);
    return ends;
}

const struct problem *records_next(struct records *records, enum record_kind *kind,
                                   struct record *record)
{
    talloc_free_children(records->scratch);
    while (!records->document) {
        TRY(await_line(records, kind));
        if (*kind != RECORD_READ && records->message.length) {
            end_message(records, record);
            records->paused = false;
            *kind = RECORD_READ;
            return NULL;
        }
        if (*kind != RECORD_READ)
            return NULL;

        struct bytes line = take_next_line(records);

        if (strspn(line.data, " \t\r\f\v") >= line.length)
            continue;
        if (!records->began)
            TRY(look_at_start(records, line));
        *record = (struct record){line, records->line};
        if (!records->document && (!records->order.as_text || add_text_line(records, line, record)))
            return NULL;
    }
    *kind = next_item(records, record);
    return NULL;
}
