#include "core/worker/worker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "cli/command.h"
#include "core/base/memory.h"
#include "core/diagnosis/model.h"

/* The web server's programs run as the same user, and the browser is our child. Neither may find
 * the key in our environment or our memory. */
static void hide_key(void)
{
    char *value = getenv(MODEL_KEY_VARIABLE);

    if (value)
        explicit_bzero(value, strlen(value));
    unsetenv(MODEL_KEY_VARIABLE);
    prctl(PR_SET_DUMPABLE, 0);
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    const struct config *config;
    const struct model *model;
    struct scope *scope;

    if (options->arguments.count)
        return USAGE(ctx, "`saferoom worker` takes only options. See `saferoom worker --help`.");
    /* Before root is left, so that the key's file can be root's alone. */
    TRY(config_load(ctx, options->config, &config));
    TRY(model_load(ctx, config, &model));
    TRY(command_open(ctx, options, &scope));
    TALLOC_FREE(scope->store);
    hide_key();
    return worker_run(ctx, config, model);
}

const struct command command_worker = {
    "worker",
    "Do the work that outlives a request",
    "Usage: saferoom worker [--config FILE]\n\n"
    "Runs diagnoses, keeps mod_fcgid's pools warm, and removes what has expired. Several\n"
    "workers can share one store. On SIGTERM it finishes the steps that it has begun.\n"
    "The model's key comes from the file that model.key_file names, or $" MODEL_KEY_VARIABLE ".\n\n"
    "  --config FILE  by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config",
    run,
};
