/* One round of `saferoom serve`: upload the folder, serve it, and report how the page did. */
#pragma once

#include "cli/console.h"
#include "cli/folder.h"

struct serving {
    const struct options *options;
    struct remote *remote;
    struct folder_order folder;
    const char *dir; /* in the project */
    const char *entry;
    int64_t port;
    int64_t ttl;
    bool is_served; /* once it is, a round that changes no file does nothing */
    bool was_shown;
    struct console_cursor printed;
};

/* If the page was served and did badly, `verdict` is a problem to exit with. */
MUST_USE const struct problem *serving_round(const void *ctx, struct serving *serving,
                                             const struct problem **verdict);
