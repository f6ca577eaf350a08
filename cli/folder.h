/* The files of a local folder that a port would serve. */
#pragma once

#include "core/base/problem.h"
#include "core/base/text.h"

struct local_file {
    const char *path; /* from the folder */
    const char *source;
    int64_t size;
    const char *sha256; /* once it has been read; NULL if it is not to be sent */
};

struct folder {
    struct local_file *files;
    size_t count;
    int64_t bytes;
    struct texts skipped; /* what was left out, each with its reason */
};

struct folder_order {
    const char *path;
    struct texts include;
    int watcher; /* an inotify descriptor to add each folder to, or -1 */
};

/* Lists the files, without reading them. A symbolic link is followed only to something in the
 * folder that would be served anyway. */
MUST_USE const struct problem *folder_scan(const void *ctx, const struct folder_order *order,
                                           struct folder *folder);

/* Reads the file into `bytes`, on `scratch`, and sets its size and hash. It gets no hash if it is a
 * secret, or has gone. */
MUST_USE const struct problem *local_file_read(const void *ctx, const void *scratch,
                                               struct local_file *file, struct bytes *bytes);
