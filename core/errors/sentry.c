#include "core/errors/sentry.h"

#include <string.h>

#include "core/base/memory.h"

const char *sentry_dsn(const struct scope *scope, const struct key *key)
{
    const char *origin = scope->config->app_origin.text;
    const char *host = strstr(origin, "//") + 2;

    /* SDKs insist on a project number. Errors have no project here, so any will do. */
    return text_format(scope, "%.*s%s@%s/1", (int)(host - origin), origin, key->secret, host);
}

static const struct problem *read_header(const void *ctx, struct bytes line,
                                         const struct json **header)
{
    if (parse_logged(ctx, line, header) || (*header)->type != JSON_OBJECT)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_envelope",
                           "The envelope and each of its items must start with a JSON object on "
                           "one line. To send plain JSON, use POST /api/v1/errors.");
    return NULL;
}

const struct problem *envelope_open(const void *ctx, struct bytes body, struct envelope *envelope)
{
    const struct json *header;

    TRY(read_header(ctx, take_line(&body), &header));

    const char *dsn = json_get_text(header, "dsn");
    const char *user = dsn ? strstr(dsn, "//") : NULL;

    *envelope = (struct envelope){
        .event_id = json_get_text(header, "event_id"),
        .secret = user ? text_copy(ctx, user + 2, strcspn(user + 2, ":@")) : NULL,
        .items = body,
    };
    return NULL;
}

const struct problem *envelope_of_event(const void *ctx, struct bytes body,
                                        struct envelope *envelope)
{
    const struct json *event;

    TRY(parse_logged(ctx, body, &event));
    *envelope = (struct envelope){
        .event_id = json_get_text(event, "event_id"), .items = body, .is_bare = true};
    return NULL;
}

static const struct problem *take_payload(const void *ctx, const struct json *header,
                                          struct bytes *items, struct bytes *payload)
{
    int64_t length = json_get_integer(header, "length", -1);

    if (length < 0) {
        *payload = take_line(items);
        return NULL;
    }
    if ((uint64_t)length > items->length)
        return problem_new(
            ctx, PROBLEM_INVALID, "invalid_envelope",
            "An item's \"length\" runs past the end of the envelope. Send it whole.");
    *payload = (struct bytes){items->data, (size_t)length};
    *items = (struct bytes){items->data + length, items->length - (size_t)length};
    return NULL;
}

static const struct problem *read_item(struct scope *scope, const void *scratch, const char *type,
                                       struct bytes payload, struct error_batch *batch)
{
    const struct json *item;

    if (!text_equal(type, "event") && !text_equal(type, "log"))
        return NULL;

    const struct problem *unread = parse_logged(scratch, payload, &item);

    if (unread)
        return error_batch_add(scope, scratch, batch, NULL, unread);
    if (text_equal(type, "event"))
        return error_batch_add(scope, scratch, batch, sentry_event_to_line(scratch, item), NULL);

    const struct json *logs = json_get(item, "items");

    for (size_t i = 0; logs && logs->type == JSON_ARRAY && i < logs->count; i++)
        TRY(error_batch_add(scope, scratch, batch,
                            sentry_log_to_line(scratch, logs->members[i].value), NULL));
    return NULL;
}

const struct problem *envelope_read(struct scope *scope, const struct envelope *envelope,
                                    struct error_batch *batch)
{
    void *scratch = must(talloc_new(scope));
    struct bytes items = envelope->items;

    *batch = (struct error_batch){0};
    if (envelope->is_bare)
        return read_item(scope, scratch, "event", items, batch);
    while (items.length) {
        struct bytes line = take_line(&items);
        const struct json *header;
        struct bytes payload;

        if (!line.length || (line.length == 1 && *line.data == '\r'))
            continue;
        TRY(read_header(scratch, line, &header));
        TRY(take_payload(scratch, header, &items, &payload));
        TRY(read_item(scope, scratch, json_get_text(header, "type"), payload, batch));
        talloc_free_children(scratch);
    }
    return NULL;
}
