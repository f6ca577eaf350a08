/* One step in a project's history. Every write and delete of a file is part of a change, inside a
 * write transaction, so the rules here hold however the files arrive. */
#pragma once

#include "core/files.h"

struct change {
    struct scope *scope;
    struct project project; /* as it was before */
    int64_t number;
    struct files removed; /* the versions that it ended */
    struct files added;
    struct texts created;
    struct texts written; /* those created too */
    struct texts deleted;
};

/* Creates the project if it is new. */
MUST_USE const struct problem *change_begin(struct scope *scope, const char *project,
                                            struct change *change);

/* Makes stored `content` the file's next version, unless it is the current one already. */
struct file change_write(struct change *change, const char *path, const struct content *content);

/* Also ends the file's links and withdraws its old versions. */
void change_delete(struct change *change, const struct file *file);

/* Applies the limits. `previews` says, for each port that the change touched, what it will show. */
MUST_USE const struct problem *change_finish(struct change *change, const struct json **previews);
