#include "core/worker/worker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/user.h"
#include "core/base/memory.h"
#include "core/browser/launcher.h"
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

static const struct problem *start_launcher(const void *ctx, const struct config *config,
                                            int *orders)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return problem_from_errno(ctx, "start", "the browser's launcher");
    if (fork() == 0) {
        const struct problem *problem =
            user_give_up_rights(ctx, "browser.user", config->browser_user);

        close(pair[0]);
        hide_key();
        if (!problem)
            launcher_run(config, pair[1]);
        problem_log(problem);
        _exit(EXIT_FAILURE);
    }
    close(pair[1]);
    *orders = pair[0];
    return NULL;
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    const struct config *config;
    const struct model *model;
    struct scope *scope;
    int launcher = -1;

    if (options->arguments.count)
        return USAGE(ctx, "`saferoom worker` takes only options. See `saferoom worker --help`.");
    TRY(command_load_config(ctx, options, &config));
    if (config->browser_enabled)
        TRY(start_launcher(ctx, config, &launcher));
    /* Before root is left, so that the key's file can be root's alone. */
    TRY(model_load(ctx, config, &model));
    TRY(command_open(ctx, options, &scope));
    TALLOC_FREE(scope->store);
    hide_key();
    return worker_run(ctx, config, model, launcher);
}

const struct command command_worker = {
    "worker",
    "Do the work that outlives a request",
    "Usage: saferoom worker [--config FILE]\n\n"
    "Runs diagnoses and the unattended browser, keeps mod_fcgid's pools warm, and removes what\n"
    "has expired. Several workers can share one store. On SIGTERM it finishes the steps that it\n"
    "has begun.\n"
    "The model's key comes from the file that model.key_file names, or $" MODEL_KEY_VARIABLE ".\n\n"
    "  --config FILE  by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config",
    run,
};
