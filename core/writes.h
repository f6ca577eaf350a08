/* Writing and deleting one file. Each call is one durable transaction. */
#pragma once

#include "core/files.h"

struct file_order {
    const char *project;
    const char *path; /* clean */
    /* If any are given, the current file must match one: its sha256, its version, or "*". */
    struct texts if_match;
    struct texts if_none_match; /* and it must match none of these */
};

struct write_result {
    struct file file;
    const struct json *previews;
};

MUST_USE const struct problem *file_write(struct scope *scope, const struct file_order *order,
                                          struct bytes bytes, struct write_result *result);
MUST_USE const struct problem *file_delete(struct scope *scope, const struct file_order *order,
                                           struct write_result *result);

/* Holds content for an hour, for a batch to name by its hash. It counts against the limits. */
MUST_USE const struct problem *file_stage(struct scope *scope, const char *project,
                                          const char *sha256, struct bytes bytes);
