/* A preview's console, from the server to the terminal. */
#pragma once

#include "cli/remote.h"

/* The lines after `since`, and how the current rev has done. Waits up to `wait_ms` for it to load.
 */
MUST_USE const struct problem *console_fetch(const void *ctx, struct remote *remote, int64_t port,
                                             int64_t since, int64_t wait_ms,
                                             const struct json **logs);

/* All of a reply's entries, or those of one rev if `rev` is not 0. */
const char *console_describe(const void *ctx, const struct json *reply, int64_t rev);

/* Prints the lines after `since`, each as text or as a line of JSON, and moves `since` on. */
MUST_USE const struct problem *console_print_new(const void *ctx, struct remote *remote,
                                                 int64_t port, bool as_json, int64_t *since);

enum {
    CONSOLE_POLL_MS = 250
};
