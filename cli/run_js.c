#include <unistd.h>

#include "cli/console.h"
#include "cli/terminal.h"
#include "core/base/disk.h"
#include "core/preview/revs.h"

static const struct problem *read_code(const void *ctx, const struct options *options,
                                       struct bytes *code)
{
    struct texts arguments = options->arguments;

    if (arguments.count > 1 || (!arguments.count && isatty(STDIN_FILENO)))
        return USAGE(ctx, "Say `saferoom run-js 'CODE'`, or `saferoom run-js < FILE`.");
    if (!arguments.count || text_equal(arguments.items[0], "-"))
        return disk_read_from(ctx, STDIN_FILENO, "standard input", code);
    *code = bytes_of(arguments.items[0]);
    return NULL;
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct json *order = json_object(ctx);
    const struct json *result = NULL;
    struct bytes code = {0};
    struct remote *remote;
    int64_t port = 0;

    TRY(option_number(ctx, "port", options->port, LAST_PORT, &port));
    TRY(remote_open(ctx, options, &remote));
    TRY(read_code(ctx, options, &code));
    JSON_SET(order, "code", code);
    JSON_SET(order, "page", options->page);
    JSON_SET(order, "port", port);
    terminal_status("Running");
    TRY(remote_call(ctx, remote,
                    CALL("POST", remote_project_path(ctx, remote, "/run-js"), .json = order),
                    &result));
    if (options->json)
        print_json(ctx, result);
    else
        terminal_print(ctx, console_describe(ctx, result, 0));
    if (text_equal(json_get_text(result, "status"), "timeout"))
        return FAILED(ctx, "The code did not end in time, and was stopped.");
    return text_equal(json_get_text(result, "status"), "ok") ? NULL
                                                             : FAILED(ctx, "The code failed.");
}

const struct command command_run_js = {
    "run-js",
    "Run JavaScript in a preview's sandbox",
    "Usage: saferoom run-js [CODE] [OPTION]...\n\n"
    "Runs CODE, or else standard input, as a module in a fresh sandbox for up to 3 s, and prints\n"
    "its console. It can import the served folder's files.\n"
    "Exits with 3 if it throws or runs too long, and with 4 if there was no browser to run it.\n\n"
    "  --page PAGE      an HTML file to load first\n"
    "  --port N         whose folder imports start from; by default the lowest\n" PROJECT_HELP
        REMOTE_HELP,
    "page port project " REMOTE_OPTIONS,
    run,
};
