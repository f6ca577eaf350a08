/* A private file that takes its name only once it is whole. A child process, which keeps the rights
 * that the command started with, names it, or removes it however the command ends. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/problem.h"

struct draft {
    const char *path; /* an empty file beside `target` */
    const char *target;
    bool replace;
    int orders;
    pid_t keeper;
};

/* Refuses a `target` that exists, unless `replace` is set and it is a plain file. Freeing `ctx`
 * discards a draft that was not published. */
MUST_USE const struct problem *draft_start(const void *ctx, const char *target, bool replace,
                                           struct draft **draft);

/* Renames it, durably. Its content must have been synced. */
MUST_USE const struct problem *draft_publish(struct draft *draft);
