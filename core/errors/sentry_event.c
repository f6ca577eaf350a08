#include <inttypes.h>
#include <string.h>

#include "core/diagnosis/redact.h"
#include "core/errors/frames.h"
#include "core/errors/pattern.h"
#include "core/errors/sentry.h"

enum {
    LAST_BREADCRUMBS = 20
};

/* The first of `names` that holds a string which is not empty, or NULL. */
#define FIRST_TEXT(object, ...) first_text(object, (const char *const[]){__VA_ARGS__, NULL})

static const char *first_text(const struct json *object, const char *const *names)
{
    for (; *names; names++) {
        const char *text = json_get_text(object, *names);

        if (text && *text)
            return text;
    }
    return NULL;
}

/* SDKs send a list either bare or as {"values": [...]}. Anything else is an empty list. */
static const struct json *list_of(const struct json *value)
{
    static const struct json empty = {.type = JSON_ARRAY};

    if (json_get(value, "values"))
        value = json_get(value, "values");
    return value && value->type == JSON_ARRAY ? value : &empty;
}

static const char *headline_of(const void *ctx, const struct json *exception)
{
    const char *type = FIRST_TEXT(exception, "type");
    const char *value = FIRST_TEXT(exception, "value");

    if (type && value)
        return CONCAT(ctx, type, ": ", value);
    return type ? type : value;
}

static void add_frame(struct buffer *stack, const struct json *frame)
{
    const char *function = FIRST_TEXT(frame, "function");
    const char *file = FIRST_TEXT(frame, "abs_path", "filename", "module", "package");
    const char *code = FIRST_TEXT(frame, "context_line");
    const struct json *in_app = json_get(frame, "in_app");
    bool is_library = in_app && in_app->type == JSON_BOOLEAN && !in_app->boolean;
    int64_t column = json_get_integer(frame, "colno", 0);

    buffer_add_format(stack, "    at %s (%s:%" PRId64, function ? function : "?", file ? file : "?",
                      json_get_integer(frame, "lineno", 0));
    if (column)
        buffer_add_format(stack, ":%" PRId64, column);
    buffer_add_text(stack, is_library ? ")" LIBRARY_MARK "\n" : ")\n");
    if (code && !is_library)
        buffer_add_format(stack, "      > %s\n", code + strspn(code, " \t"));
}

/* Sentry lists the oldest call first. */
static void add_frames(struct buffer *stack, const struct json *holder)
{
    const struct json *frames = list_of(json_get(json_get(holder, "stacktrace"), "frames"));

    for (size_t i = frames->count; i--;)
        add_frame(stack, frames->members[i].value);
}

/* The last exception is the one that was thrown, and those before it are its causes. */
static const char *stack_of(const void *ctx, const struct json *event)
{
    const struct json *exceptions = list_of(json_get(event, "exception"));
    const struct json *threads = list_of(json_get(event, "threads"));
    struct buffer stack = {.ctx = ctx};

    for (size_t i = exceptions->count; i--;) {
        const char *headline = headline_of(ctx, exceptions->members[i].value);

        if (headline)
            buffer_add_format(&stack, "%s%s\n", stack.length ? "Caused by: " : "", headline);
        add_frames(&stack, exceptions->members[i].value);
    }
    if (!stack.length)
        add_frames(&stack, threads->count ? threads->members[0].value : event);
    return stack.data;
}

struct parameters {
    const struct json *list;
    size_t *used;
};

static const char *next_parameter(const void *ctx, struct bytes placeholder, const void *state)
{
    const struct parameters *parameters = state;

    if (placeholder.data[1] == '%')
        return "%";
    if (*parameters->used == parameters->list->count)
        return NULL;

    const struct json *value = parameters->list->members[(*parameters->used)++].value;

    return value->type == JSON_STRING ? value->string.data
                                      : json_encode(ctx, redact_json(ctx, value)).data;
}

/* Python's SDK may leave the formatting to the server. Apart, a secret in "password=%s" and its
 * parameter would not be seen. */
static const char *logged_message_of(const void *ctx, const struct json *event)
{
    static struct pattern placeholder = {.source = "%%|%[-+#\\d.]{0,8}+[sdirfx]"};
    const struct json *entry =
        json_get(event, json_get(event, "logentry") ? "logentry" : "message");
    struct parameters parameters = {list_of(json_get(entry, "params")), &(size_t){0}};
    const char *message = FIRST_TEXT(entry, "formatted", "message");

    if (!FIRST_TEXT(entry, "formatted") && parameters.list->count)
        message = pattern_rewrite(ctx, &placeholder, message, next_parameter, &parameters);
    return message ? message : FIRST_TEXT(event, "message");
}

static void copy_members(struct json *to, const struct json *from, const char *const *names)
{
    for (; *names; names++)
        if (json_get(from, *names))
            JSON_SET(to, *names, json_get(from, *names));
}

static struct json *context_of(const void *ctx, const struct json *event)
{
    const struct json *breadcrumbs = list_of(json_get(event, "breadcrumbs"));
    struct json *context = json_object(ctx);
    struct json *last = json_array(ctx);

    copy_members(context, event,
                 (const char *const[]){"event_id", "transaction", "logger", "server_name", "tags",
                                       "user", "extra", "request", "contexts", NULL});
    for (size_t i = 0; i < breadcrumbs->count; i++)
        if (i + LAST_BREADCRUMBS >= breadcrumbs->count)
            JSON_PUSH(last, breadcrumbs->members[i].value);
    if (last->count)
        JSON_SET(context, "breadcrumbs", last);
    return context;
}

const struct json *sentry_event_to_line(const void *ctx, const struct json *event)
{
    const struct json *exceptions = list_of(json_get(event, "exception"));
    const char *source = FIRST_TEXT(json_get(event, "tags"), "source", "service");
    const char *logged = logged_message_of(ctx, event);
    const char *thrown = exceptions->count
                             ? headline_of(ctx, exceptions->members[exceptions->count - 1].value)
                             : NULL;
    struct json *context = context_of(ctx, event);
    struct json *line = json_object(ctx);

    if (logged && thrown)
        JSON_SET(context, "log_message", logged);
    copy_members(
        line, event,
        (const char *const[]){"level", "timestamp", "environment", "release", "fingerprint", NULL});
    JSON_SET(line, "message", thrown ? thrown : logged);
    JSON_SET(line, "stack", stack_of(ctx, event));
    JSON_SET(line, "source", source ? source : FIRST_TEXT(event, "platform"));
    JSON_SET(line, "trace_id",
             json_get(json_get(json_get(event, "contexts"), "trace"), "trace_id"));
    JSON_SET(line, "context", context);
    return line;
}

const struct json *sentry_log_to_line(const void *ctx, const struct json *log)
{
    const struct json *attributes = json_get(log, "attributes");
    struct json *context = json_object(ctx);
    struct json *line = json_object(ctx);

    for (size_t i = 0; attributes && attributes->type == JSON_OBJECT && i < attributes->count; i++)
        JSON_SET(context, attributes->members[i].name,
                 json_get(attributes->members[i].value, "value"));
    copy_members(line, log, (const char *const[]){"level", "timestamp", "trace_id", NULL});
    JSON_SET(line, "message", json_get(log, "body"));
    JSON_SET(line, "source", FIRST_TEXT(context, "source", "service"));
    JSON_SET(line, "environment", json_get(context, "sentry.environment"));
    JSON_SET(line, "release", json_get(context, "sentry.release"));
    JSON_SET(line, "context", context);
    return line;
}
