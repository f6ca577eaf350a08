#include "cli/command.h"

static const struct problem *run(const void *ctx, const struct options *options)
{
    const struct config *config;

    return command_load_config(ctx, options, &config);
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Check the settings",
    .help = "Usage: saferoom doctor [--config FILE]\n",
    .takes = "config",
    .run = run,
};
