#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/user.h"
#include "core/install.h"
#include "sql/store.h"

const struct problem *command_load_config(const void *ctx, const struct options *options,
                                          const struct config **config)
{
    if (access(options->config, F_OK) != 0 && errno == ENOENT)
        return problem_new(ctx, PROBLEM_NOT_FOUND, "config_missing",
                           "There is no %s. Write it with `saferoom init`, or name another with "
                           "--config.",
                           options->config);
    return config_load(ctx, options->config, config);
}

const struct problem *command_open(const void *ctx, const struct options *options,
                                   struct scope **scope)
{
    const struct config *config;

    TRY(command_load_config(ctx, options, &config));
    TRY(user_leave_root(ctx, config));
    *scope = scope_new(ctx, config, NULL);
    return store_open(*scope, config->data_dir, STORE_READ_WRITE, &(*scope)->store);
}

const struct problem *command_install(const void *ctx, const struct config *config,
                                      struct scope **scope)
{
    TRY(user_make_data_folder(ctx, config));
    TRY(user_leave_root(ctx, config));
    *scope = scope_new(ctx, config, NULL);
    return install_prepare(*scope);
}

void print_json(const void *ctx, const struct json *json)
{
    fputs(json_line(ctx, json).data, stdout);
}
