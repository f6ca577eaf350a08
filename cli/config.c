#include <stdio.h>

#include "cli/command.h"
#include "cli/programs.h"
#include "core/base/memory.h"
#include "core/operate/vhosts.h"

static const struct problem *sample(const void *ctx, struct bytes *text)
{
    static const char *origins[] = {"app_origin=https://app.example.com",
                                    "preview_origin=https://example-preview.net"};
    const struct config *config;

    return config_compose(ctx, DEFAULT_CONFIG_PATH, (struct texts){origins, COUNT(origins)},
                          &config, text);
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    const char *what = options->arguments.count == 1 ? options->arguments.items[0] : "";
    const struct config *config;
    struct bytes text;

    if (text_equal(what, "sample")) {
        TRY(sample(ctx, &text));
    } else if (text_equal(what, "apache") || text_equal(what, "lighttpd")) {
        TRY(command_load_config(ctx, options, &config));
        TRY(vhosts_render(ctx, config,
                          &(struct vhost_order){.server = what,
                                                .programs = programs_folder(ctx),
                                                .sockets = config->data_dir},
                          &text));
    } else {
        return USAGE(ctx, "Say `saferoom config apache`, `lighttpd` or `sample`.");
    }
    fputs(text.data, stdout);
    return NULL;
}

const struct command command_config = {
    "config",
    "Print the web server's virtual hosts, or a sample config file",
    "Usage: saferoom config apache|lighttpd [--config FILE]\n"
    "       saferoom config sample\n\n"
    "Checks the settings, and prints the two virtual hosts for that web server.\n"
    "`saferoom enable` puts them in place.\n"
    "`sample` prints a config file with every setting, its meaning and its default.\n\n"
    "  --config FILE  by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config",
    run,
};
