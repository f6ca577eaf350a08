/* Writing many files as one change: all of them, or none. */
#pragma once

#include "core/files.h"

struct batch_file {
    const char *path;   /* within the batch's folder */
    const char *sha256; /* names content that the project holds, or checks `bytes`; may be NULL */
    struct bytes bytes; /* no data if only the hash is sent */
};

struct batch_order {
    const char *project;
    const char *dir;
    struct batch_file *files;
    size_t count;
    bool prune; /* delete the folder's other files */
};

struct batch_result {
    struct files files; /* all that the batch named, by path */
    struct texts written;
    struct texts deleted;
    const struct json *previews;
};

/* If content is lacking, changes nothing and fails with `content_missing`, whose `missing` member
 * lists the hashes to send. */
MUST_USE const struct problem *batch_write(struct scope *scope, const struct batch_order *order,
                                           struct batch_result *result);
