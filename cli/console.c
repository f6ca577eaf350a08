#include "cli/console.h"

#include <inttypes.h>

#include "cli/terminal.h"
#include "core/preview/entries.h"

const struct problem *console_fetch(const void *ctx, struct remote *remote, int64_t port,
                                    int64_t since, int64_t wait_ms, const struct json **logs)
{
    const char *query =
        text_format(ctx, "/logs?since=%" PRId64 "&wait_ms=%" PRId64, since, wait_ms);

    return remote_call(ctx, remote, CALL("GET", .path = remote_port_path(ctx, remote, port, query)),
                       logs);
}

static void describe(struct buffer *text, const struct json *json)
{
    entry_describe(text, &(struct entry){.level = reply_text(json, "level"),
                                         .text = reply_text(json, "text"),
                                         .source = json_get_text(json, "source"),
                                         .line = json_get_integer(json, "line", 0),
                                         .column = json_get_integer(json, "column", 0),
                                         .count = json_get_integer(json, "count", 1)});
}

const char *console_describe(const void *ctx, const struct json *reply, int64_t rev)
{
    struct json entries = reply_list(reply, "entries");
    struct buffer text = {.ctx = ctx};

    for (size_t i = 0; i < entries.count; i++)
        if (json_get_integer(entries.members[i].value, "rev", 0) == rev)
            describe(&text, entries.members[i].value);
    return buffer_text(&text);
}

void console_print(const void *ctx, const struct json *logs, struct console_cursor *cursor)
{
    struct json entries = reply_list(logs, "entries");
    struct buffer text = {.ctx = ctx};

    for (size_t i = 0; i < entries.count; i++) {
        int64_t rev = json_get_integer(entries.members[i].value, "rev", 0);

        if (rev != cursor->rev)
            buffer_add_format(&text, "-- rev %" PRId64 "\n", rev);
        cursor->rev = rev;
        describe(&text, entries.members[i].value);
    }
    terminal_print(ctx, buffer_text(&text));
}

const struct problem *console_print_new(const void *ctx, struct remote *remote, int64_t port,
                                        bool as_json, struct console_cursor *cursor)
{
    const struct json *logs;

    TRY(console_fetch(ctx, remote, port, cursor->since, 0, &logs));

    const struct json *reset = json_get(logs, "reset");
    struct json entries = reply_list(logs, "entries");

    if (reset && reset->type == JSON_BOOLEAN && reset->boolean)
        terminal_note(ctx, "Some lines were gone before they could be read.");
    for (size_t i = 0; as_json && i < entries.count; i++)
        print_json(ctx, entries.members[i].value);
    if (!as_json)
        console_print(ctx, logs, cursor);
    cursor->since = json_get_integer(logs, "next", cursor->since);
    return NULL;
}
