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
    struct texts projects;
    struct texts settings;
    bool json;
    struct texts arguments;
};

struct command {
    const char *name;
    const char *summary;
    const char *help;
    const char *takes; /* the long names of its options, with spaces between */
    const struct problem *(*run)(const void *ctx, const struct options *options);
};

extern const struct command command_dev, command_init, command_key, command_config, command_worker;

/* A mistake in the command line, which exits with 2. */
#define USAGE(ctx, ...) problem_new(ctx, PROBLEM_INVALID, "usage", __VA_ARGS__)

MUST_USE const struct problem *command_load_config(const void *ctx, const struct options *options,
                                                   const struct config **config);

/* Loads the config, leaves root for the server's user, and opens the store. */
MUST_USE const struct problem *command_open(const void *ctx, const struct options *options,
                                            struct scope **scope);

/* Makes the data folder, leaves root for the server's user, and makes or migrates the store. */
MUST_USE const struct problem *command_install(const void *ctx, const struct config *config,
                                               struct scope **scope);

void print_json(const void *ctx, const struct json *json);
