#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/user.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/operate/install.h"

static struct texts assignments_of(const void *ctx, const struct options *options)
{
    struct texts all = {0};

    if (options->app_origin)
        APPEND(ctx, all.items, all.count, CONCAT(ctx, "app_origin=", options->app_origin));
    if (options->preview_origin)
        APPEND(ctx, all.items, all.count, CONCAT(ctx, "preview_origin=", options->preview_origin));
    if (options->data)
        APPEND(ctx, all.items, all.count,
               CONCAT(ctx, "data_dir=", disk_absolute(ctx, NULL, options->data)));
    for (size_t i = 0; i < options->settings.count; i++)
        APPEND(ctx, all.items, all.count, options->settings.items[i]);
    return all;
}

static const struct problem *ensure_config(const void *ctx, const struct options *options,
                                           const struct config **config)
{
    struct texts assignments = assignments_of(ctx, options);
    struct bytes text;

    if (access(options->config, F_OK) == 0) {
        if (assignments.count)
            return USAGE(ctx, "%s exists. Edit it, and run `saferoom init` with no settings.",
                         options->config);
        return config_load(ctx, options->config, config);
    }
    if (!assignments.count)
        return USAGE(ctx, "There is no %s yet. Give --app-origin and --preview-origin to write it.",
                     options->config);
    TRY(config_compose(ctx, options->config, assignments, config, &text));
    TRY(disk_make_folder(ctx, disk_parent(ctx, (*config)->path), 0755));
    return disk_write(ctx, (*config)->path, text, 0644);
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    const struct config *config = NULL;
    struct scope *scope;

    if (options->arguments.count)
        return USAGE(ctx, "`saferoom init` takes only options. See `saferoom init --help`.");
    TRY(ensure_config(ctx, options, &config));
    TRY(user_protect_config(ctx, config));
    TRY(command_install(ctx, config, &scope));
    printf("Settings: %s\nStore:    %s\n\n"
           "Next, %s.\n",
           text_printable(ctx, config->path), text_printable(ctx, config->data_dir),
           install_has_own_users(config)
               ? "run `saferoom enable apache` (or lighttpd)"
               : "give the web server the output of `saferoom config apache` (or lighttpd),\n"
                 "and start `saferoom worker`");
    return NULL;
}

const struct command command_init = {
    "init",
    "Write the config file and make the store",
    "Usage: saferoom init [--app-origin URL --preview-origin URL] [--data DIR]\n"
    "                     [--set NAME=VALUE]... [--config FILE]\n\n"
    "Writes the config file if there is none, then makes or migrates the store.\n"
    "It removes nothing, so it is safe to run again.\n\n"
    "  --app-origin URL      where the API is served, such as https://app.example.com\n"
    "  --preview-origin URL  where previews run, on another registrable domain\n"
    "  --data DIR            the folder of the store; by default " DEFAULT_DATA_DIR "\n"
    "  --set NAME=VALUE      any other setting; `saferoom config sample` lists them\n"
    "  --config FILE         by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config data app-origin preview-origin set",
    run,
};
