#include "core/worker/worker.h"

#include "cli/command.h"
#include "core/base/memory.h"

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct scope *scope;

    if (options->arguments.count)
        return USAGE(ctx, "`saferoom worker` takes only options. See `saferoom worker --help`.");
    TRY(command_open(ctx, options, &scope));
    TALLOC_FREE(scope->store);
    return worker_run(ctx, scope->config);
}

const struct command command_worker = {
    "worker",
    "Do the work that outlives a request",
    "Usage: saferoom worker [--config FILE]\n\n"
    "Keeps mod_fcgid's pools warm, and removes what has expired. Runs until SIGTERM.\n\n"
    "  --config FILE  by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config",
    run,
};
