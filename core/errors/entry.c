#include "core/errors/entry.h"

#include <string.h>
#include <strings.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/redact.h"
#include "core/errors/times.h"

enum {
    LABEL_CHARACTERS = 200,
    MESSAGE_CHARACTERS = 8192,
    STACK_CHARACTERS = 32768,
    CONTEXT_BYTES = 32768,
    CONTEXT_EXCERPT_CHARACTERS = 500,
};

/* A sender's clock may be this far ahead before the time of arrival is used instead. */
#define CLOCK_SKEW (15 * MINUTE_MS)

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Members that no field takes are left for the context. */
struct line {
    const void *ctx;
    const struct json *object;
    bool *taken;
};

typedef bool converter(const void *ctx, const struct json *value, void *target);

/* Takes the member with the earliest of `names`, in any letter case, that `convert` accepts. Gives
 * its name as it was written, or NULL. */
static const char *take(struct line *line, const char *const *names, converter *convert,
                        void *target)
{
    for (; *names; names++) {
        for (size_t i = 0; i < line->object->count; i++) {
            const struct json_member *member = &line->object->members[i];

            if ((*member->name | ' ') == (**names | ' ') && !line->taken[i] &&
                strcasecmp(member->name, *names) == 0 &&
                convert(line->ctx, member->value, target)) {
                line->taken[i] = true;
                return member->name;
            }
        }
    }
    return NULL;
}

static const char *trimmed(const void *ctx, const char *text)
{
    struct texts parts = text_split(ctx, text, "");

    return parts.count ? parts.items[0] : "";
}

static bool as_string(const void *ctx, const struct json *value, void *target)
{
    if (!value || value->type != JSON_STRING)
        return false;

    const char *text = value->string.data;

    if (strlen(text) != value->string.length)
        text = text_from_bytes(ctx, value->string);
    if (!text[strspn(text, " \t\r\n")])
        return false;
    *(const char **)target = text;
    return true;
}

static bool as_label(const void *ctx, const struct json *value, void *target)
{
    if (value->type != JSON_INTEGER && value->type != JSON_REAL)
        return as_string(ctx, value, target);
    *(const char **)target = json_encode(ctx, value).data;
    return true;
}

/* A string, or an array with one line an item. */
static bool as_lines(const void *ctx, const struct json *value, void *target)
{
    struct texts lines = {0};
    const char *text;

    if (value->type != JSON_ARRAY)
        return as_label(ctx, value, target);
    for (size_t i = 0; i < value->count; i++) {
        if (!as_label(ctx, value->members[i].value, &text))
            text = json_encode(ctx, redact_json(ctx, value->members[i].value)).data;
        APPEND(ctx, lines.items, lines.count, text);
    }
    if (lines.count)
        *(const char **)target = texts_join(ctx, lines, "\n");
    return lines.count;
}

static bool as_structure(const void *ctx, const struct json *value, void *target)
{
    if ((value->type != JSON_OBJECT && value->type != JSON_ARRAY) || !value->count)
        return false;
    *(const char **)target = json_encode(ctx, redact_json(ctx, value)).data;
    return true;
}

static bool as_object(const void *ctx, const struct json *value, void *target)
{
    (void)ctx;
    if (value->type == JSON_OBJECT)
        *(const struct json **)target = value;
    return value->type == JSON_OBJECT;
}

static bool as_time(const void *ctx, const struct json *value, void *target)
{
    (void)ctx;
    return time_from_json(value, target);
}

/* A name, syslog's 0 to 7, or pino's and bunyan's 10 to 60. */
static bool as_level(const void *ctx, const struct json *value, void *target)
{
    static const enum level syslog[] = {LEVEL_FATAL,   LEVEL_FATAL, LEVEL_FATAL, LEVEL_ERROR,
                                        LEVEL_WARNING, LEVEL_INFO,  LEVEL_INFO,  LEVEL_DEBUG};
    int64_t number = value->type == JSON_INTEGER ? value->integer : -1;

    if (value->type == JSON_STRING && !text_to_integer(value->string.data, &number))
        return level_parse(trimmed(ctx, value->string.data), target);
    if (number < 0)
        return false;
    if (number < (int64_t)COUNT(syslog))
        *(int64_t *)target = syslog[number];
    else
        *(int64_t *)target = number >= 60  ? LEVEL_FATAL
                             : number < 30 ? LEVEL_DEBUG
                                           : number / 10 - 2;
    return true;
}

/* Python counts from 10 for debug to 50 for critical. */
static bool as_python_level(const void *ctx, const struct json *value, void *target)
{
    return value->type == JSON_INTEGER && value->integer >= 0 && value->integer <= 100 &&
           as_level(ctx, json_of_integer(ctx, value->integer + 10), target);
}

static struct line line_of(const void *ctx, const struct json *object)
{
    return (struct line){ctx, object, NEW_ARRAY(ctx, bool, object->count)};
}

static void add_leftovers(struct json *context, const struct line *line)
{
    for (size_t i = 0; i < line->object->count; i++)
        if (!line->taken[i] && line->object->members[i].value->type != JSON_NULL)
            json_add(context, line->object->members[i].name, line->object->members[i].value);
}

static const char *const stack_names[] = {
    "stack",      "stacktrace", "stack_trace",       "exc_info",  "traceback", "backtrace",
    "stack_info", "@x",         "error.stack_trace", "exception", NULL,
};

/* Loggers put the exception beside the message: as text (zap, logrus) or an object (pino). Returns
 * its message. All of it but its stack stays in the context. */
static const char *read_exception(struct line *line, struct json *context, const char **stack)
{
    const char *cause = NULL;
    const struct json *object;

    for (const char *const *name = NAMES("err", "error", "exception"); *name; name++) {
        if (as_string(line->ctx, json_get(line->object, *name), &cause))
            return cause == *stack ? NULL : cause;

        const char *written = take(line, NAMES(*name), as_object, &object);

        if (!written)
            continue;

        struct line inner = line_of(line->ctx, object);
        struct json *rest = json_object(context);

        if (!*stack)
            take(&inner, stack_names, as_lines, stack);
        add_leftovers(rest, &inner);
        JSON_SET(context, written, rest);
        as_string(line->ctx, json_get(object, "message"), &cause);
        break;
    }
    return cause;
}

static const struct problem *read_time(struct line *line, int64_t now, struct json *context,
                                       int64_t *time)
{
    const struct json *given = json_get(line->object, "timestamp");
    const char *text;

    *time = now;
    if (!take(line,
              NAMES("timestamp", "@timestamp", "time", "ts", "created", "asctime", "@t", "datetime",
                    "date", "timeMillis"),
              as_time, time) &&
        given && (as_label(line->ctx, given, &text) || as_structure(line->ctx, given, &text)))
        return problem_new(line->ctx, PROBLEM_INVALID, "invalid_time",
                           "\"timestamp\" must be a time such as 2026-03-01T14:05:00Z, or a count "
                           "since 1970, not \"%s\".",
                           text_excerpt(line->ctx, redact_text(line->ctx, text)));
    if (*time > now + CLOCK_SKEW) {
        JSON_SET(context, "claimed_timestamp", json_of_time(context, *time));
        *time = now;
    }
    return NULL;
}

/* Redaction comes first, since a cut could hide what marks a secret. */
static const char *keep(struct scope *scope, const void *scratch, const char *text, size_t limit)
{
    if (!text)
        return NULL;
    text = redact_text(scratch, text);
    return CONCAT(scope, strlen(text) > limit ? text_shorten(scratch, text, limit) : text);
}

static const char *keep_label(struct scope *scope, struct line *line, const char *const *names,
                              const char *fallback)
{
    const char *text;

    if (!take(line, names, as_label, &text))
        return fallback;
    return keep(scope, line->ctx, trimmed(line->ctx, text), LABEL_CHARACTERS);
}

/* Keeps the members that fit whole, and the start of the others. */
static const struct json *cut_context(const void *ctx, const struct json *context)
{
    struct json *cut = json_object(ctx);
    size_t used = 0;

    for (size_t i = 0; i < context->count && used < CONTEXT_BYTES; i++) {
        const struct json_member *member = &context->members[i];
        const char *name = text_shorten(ctx, member->name, LABEL_CHARACTERS);
        struct bytes text = json_encode(ctx, member->value);

        if (used + text.length > CONTEXT_BYTES / 2 && text.length > CONTEXT_EXCERPT_CHARACTERS) {
            text = bytes_of(text_shorten(ctx, text.data, CONTEXT_EXCERPT_CHARACTERS));
            JSON_SET(cut, name, text);
        } else {
            JSON_SET(cut, name, member->value);
        }
        used += strlen(name) + text.length + sizeof("\"\":");
    }
    if (!json_get(cut, "truncated"))
        JSON_SET(cut, "truncated", (bool)true);
    return cut;
}

/* The members of "context", and then all that no field took. */
static const char *keep_context(struct scope *scope, struct line *line, struct json *others)
{
    const struct json *given = NULL;
    struct json *context = json_object(line->ctx);

    take(line, NAMES("context"), as_object, &given);
    add_leftovers(others, line);
    for (size_t i = 0; given && i < given->count; i++)
        json_add(context, given->members[i].name, given->members[i].value);
    for (size_t i = 0; i < others->count && i < CONTEXT_BYTES; i++) {
        const char *name = others->members[i].name;

        if (given && given->count < CONTEXT_EXCERPT_CHARACTERS && json_get(given, name))
            name = CONCAT(context, "fields.", name);
        json_add(context, name, others->members[i].value);
    }
    if (!context->count)
        return NULL;

    const struct json *redacted = redact_json(line->ctx, context);
    struct bytes text = json_encode(line->ctx, redacted);

    if (text.length > CONTEXT_BYTES)
        text = json_encode(line->ctx, cut_context(line->ctx, redacted));
    return text_copy(scope, text.data, text.length);
}

static void read_labels(struct scope *scope, struct line *line, struct error *error)
{
    error->level = LEVEL_ERROR;
    if (!take(line, NAMES("level", "levelname", "severity", "lvl", "log.level", "@l", "level_name"),
              as_level, &error->level))
        take(line, NAMES("levelno"), as_python_level, &error->level);
    error->source = keep_label(scope, line,
                               NAMES("source", "service", "service.name", "service_name", "app",
                                     "logger", "logger_name", "name"),
                               "");
    error->environment = keep_label(scope, line, NAMES("environment", "env"), "");
    error->release = keep_label(scope, line, NAMES("release", "service.version", "version"), NULL);
    error->trace_id =
        keep_label(scope, line, NAMES("trace_id", "traceId", "trace.id", "dd.trace_id"), NULL);
}

const struct problem *entry_read(struct scope *scope, const void *scratch,
                                 const struct json *object, struct entry *entry)
{
    if (object->type != JSON_OBJECT)
        return problem_new(scratch, PROBLEM_INVALID, "invalid_field",
                           "This is not an object. Send one such as {\"message\": \"...\"}.");

    struct line line = line_of(scratch, object);
    struct json *others = json_object(scratch);
    struct error *error = &entry->error;
    const char *message = NULL;
    const char *stack = NULL;
    const char *fingerprint = NULL;

    *entry = (struct entry){.error.received_at = scope->now};
    if (!take(&line, NAMES("message", "msg", "event", "@m", "@mt", "short_message", "text", "log"),
              as_label, &message))
        take(&line, NAMES("message", "msg"), as_structure, &message);
    take(&line, stack_names, as_lines, &stack);
    take(&line, NAMES("fingerprint"), as_lines, &fingerprint);

    const char *cause = read_exception(&line, others, &stack);

    error->message = keep(scope, scratch, message ? message : cause, MESSAGE_CHARACTERS);
    if (!error->message || !*error->message)
        return problem_new(scratch, PROBLEM_INVALID, "missing_field",
                           "Add \"message\": a string that is not blank.");
    TRY(read_time(&line, scope->now, others, &entry->time));
    read_labels(scope, &line, error);
    error->stack = keep(scope, scratch, stack, STACK_CHARACTERS);
    error->context = keep_context(scope, &line, others);
    entry->likeness = likeness_of(scope, scratch, error,
                                  message ? redact_text(scratch, cause) : NULL, fingerprint);
    return NULL;
}
