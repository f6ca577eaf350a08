/* What the subcommands of `saferoom` share. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"

/* The options of every subcommand. Each declares which of them it takes. */
struct options {
    const char *config;
    const char *data;
    const char *server;
    const char *port;
    const char *role;
    const char *name;
    const char *ttl;
    const char *app_origin;
    const char *preview_origin;
    const char *url;
    const char *key_file;
    const char *ca_file;
    const char *as;
    const char *entry;
    const char *page;
    const char *width;
    const char *height;
    const char *since;
    const char *source;
    const char *group;
    const char *from;
    const char *to;
    const char *run;
    const char *question;
    const char *address;
    const char *action;
    const char *id;
    const char *limit;
    struct texts includes;
    struct texts projects;
    struct texts settings;
    bool json;
    bool watch;
    bool open;
    bool follow;
    bool wait;
    bool text;
    bool force;
    bool leaked;
    bool keep_links;
    struct texts arguments;
};

struct command {
    const char *name;
    const char *summary;
    const char *help;
    const char *takes; /* the long names of its options, with spaces between */
    const struct problem *(*run)(const void *ctx, const struct options *options);
};

extern const struct command command_dev, command_init, command_key, command_login_link,
    command_config, command_worker, command_serve, command_preview, command_logs, command_run_js,
    command_screenshot, command_errors, command_diagnose, command_doctor, command_audit,
    command_backup, command_restore, command_enable, command_disable;

/* A mistake in the command line, which exits with 2. */
#define USAGE(ctx, ...) problem_new(ctx, PROBLEM_INVALID, "usage", __VA_ARGS__)
/* The command did its work, and what it ran or sent did badly. Exits with 3. */
#define FAILED(ctx, ...) problem_new(ctx, PROBLEM_INVALID, "failed", __VA_ARGS__)
/* No browser ran the page or the code. Exits with 4. */
#define NOT_RUN(ctx, ...) problem_new(ctx, PROBLEM_CONFLICT, "no_preview_open", __VA_ARGS__)

/* Reads an option that is a number from 1 to `most`. Leaves `value` alone if `text` is NULL. */
MUST_USE const struct problem *option_number(const void *ctx, const char *name, const char *text,
                                             int64_t most, int64_t *value);

MUST_USE const struct problem *command_load_config(const void *ctx, const struct options *options,
                                                   const struct config **config);

/* Loads the config, leaves root for the server's user, and opens the store. */
MUST_USE const struct problem *command_open(const void *ctx, const struct options *options,
                                            struct scope **scope);

/* Makes the data folder, leaves root for the server's user, and makes or migrates the store. */
MUST_USE const struct problem *command_install(const void *ctx, const struct config *config,
                                               struct scope **scope);

/* One line, at once, in which every control character is escaped. */
void print_json(const void *ctx, const struct json *json);
