#include <string.h>

#include "cli/console.h"
#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/preview/ports.h"
#include "core/preview/reports.h"

static const struct problem *follow(const void *ctx, struct remote *remote, int64_t port,
                                    bool as_json, struct console_cursor cursor)
{
    for (void *scratch = must(talloc_new(ctx));; talloc_free_children(scratch)) {
        TRY(console_print_new(scratch, remote, port, as_json, &cursor));
        clock_sleep(CONSOLE_POLL_MS);
    }
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    int64_t port = USUAL_PORT;
    const struct json *logs;
    struct remote *remote;
    int64_t since = 0;

    if (options->arguments.count)
        return USAGE(ctx, "`saferoom logs` takes only options, such as --port 5173.");
    TRY(option_number(ctx, "port", options->port, LAST_PORT, &port));
    if (!text_equal(options->since, "0"))
        TRY(option_number(ctx, "since", options->since, INT64_MAX, &since));
    TRY(remote_open(ctx, options, &remote));
    if (options->follow)
        return follow(ctx, remote, port, options->json, (struct console_cursor){since, 0});
    TRY(console_fetch(ctx, remote, port, since, (int64_t)2 * LOAD_WAIT_MS, &logs));
    if (options->json) {
        print_json(ctx, logs);
        return NULL;
    }

    const char *text = reply_text(logs, "text");

    terminal_note(ctx, "%.*s", (int)strcspn(text, "\n"), text);
    console_print(ctx, logs, &(struct console_cursor){since, json_get_integer(logs, "rev", 0)});
    return NULL;
}

const struct command command_logs = {
    "logs",
    "Print a preview's console",
    "Usage: saferoom logs [OPTION]...\n\n"
    "Prints the lines that the server keeps of a preview's console, oldest first.\n\n"
    "  --follow         go on printing lines as they come; with --json, an object a line\n"
    "  --since CURSOR   only the lines after this, which is \"next\" in the JSON\n"
    "  --port N         by default 5173\n" PROJECT_HELP REMOTE_HELP,
    "follow since port project " REMOTE_OPTIONS,
    run,
};
