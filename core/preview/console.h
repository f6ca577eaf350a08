/* The console of each port: the latest 500 lines that its hosts reported. */
#pragma once

#include "core/preview/entries.h"
#include "core/preview/ports.h"

struct console_report {
    const char *project;
    int64_t port;
    int64_t rev;
    const char *client; /* tells hosts apart; may be NULL */
    struct entries entries;
    const char *outcome; /* "ready", "hung", "stopped", or NULL for no news */
    int64_t load_ms;     /* -1 if not known */
};

/* Takes a host's report, and wakes the agents that wait on it. It is not synced to disk.
 * One host speaks for a rev. From the others, only errors and warnings that are new count. */
MUST_USE const struct problem *console_record(struct scope *scope,
                                              const struct console_report *report);

/* A line that repeats moves to the end with a higher count, so a cursor meets it again. */
struct entries console_since(struct scope *scope, const struct port *port, int64_t since);

/* These two are about the port's current rev. The first error comes first. */
struct entries console_of_rev(struct scope *scope, const struct port *port);
bool console_first_error(struct scope *scope, const struct port *port, struct entry *entry);
