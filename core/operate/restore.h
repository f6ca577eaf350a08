/* Putting a backup in the place of the store. */
#pragma once

#include "core/base/json.h"
#include "core/operate/carry_over.h"

struct restore {
    int fd; /* the backup, which may be a pipe */
    const char *name;
    bool keep_links;
    /* The outcome. */
    struct carried carried;
    const char *set_aside; /* where the replaced store now is; NULL if there was none */
    const char *unread;    /* why not all of that could be read, or NULL */
};

/* Refused while any other process uses the store. All is prepared on a checked copy, which takes
 * the store's place in one step, so a failure before that changes nothing. */
MUST_USE const struct problem *restore_run(const void *ctx, const struct config *config,
                                           struct restore *restore);

/* Whether the database at `path` has writes in a log beside it, and so is not whole alone. */
bool restore_has_log(const void *ctx, const char *path);

struct json *restore_to_json(const void *ctx, const struct restore *restore);
