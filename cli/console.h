/* A preview's console, from the server to the terminal. */
#pragma once

#include "cli/remote.h"

/* The lines after `since`, and how the current rev has done. Waits up to `wait_ms` for it to load.
 */
MUST_USE const struct problem *console_fetch(const void *ctx, struct remote *remote, int64_t port,
                                             int64_t since, int64_t wait_ms,
                                             const struct json **logs);

/* The reply's entries of one rev. What run_js printed is of rev 0. */
const char *console_describe(const void *ctx, const struct json *reply, int64_t rev);

/* How far the console has been printed. */
struct console_cursor {
    int64_t since;
    int64_t rev; /* lines of any other get a heading */
};

void console_print(const void *ctx, const struct json *logs, struct console_cursor *cursor);

/* Prints the lines after the cursor, each as text or as a line of JSON, and moves it on. */
MUST_USE const struct problem *console_print_new(const void *ctx, struct remote *remote,
                                                 int64_t port, bool as_json,
                                                 struct console_cursor *cursor);

enum {
    CONSOLE_POLL_MS = 250
};
