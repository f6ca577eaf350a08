#include "cli/command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "cli/user.h"
#include "core/operate/install.h"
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

const struct problem *option_number(const void *ctx, const char *name, const char *text,
                                    int64_t most, int64_t *value)
{
    if (!text || (text_to_integer(text, value) && *value >= 1 && *value <= most))
        return NULL;
    return USAGE(ctx, "--%s takes a whole number from 1 to %" PRId64 ".", name, most);
}

/* JSON itself lets DEL and the C1 controls through, and a terminal obeys them. */
void print_json(const void *ctx, const struct json *json)
{
    terminal_clear_status();
    for (const unsigned char *at = (const unsigned char *)json_line(ctx, json).data; *at; at++) {
        bool is_c1 = at[0] == 0xC2 && at[1] < 0xA0;

        at += is_c1;
        if (is_c1 || *at == 0x7F)
            printf("\\u%04x", *at);
        else
            putchar(*at);
    }
    fflush(stdout);
}
