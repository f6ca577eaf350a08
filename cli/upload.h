/* Making a folder of a project the same as a local one, in one change. */
#pragma once

#include "cli/folder.h"
#include "cli/remote.h"

struct upload {
    int64_t sent_files; /* those whose content the project lacked */
    int64_t sent_bytes;
    int64_t written;
    int64_t deleted;
};

/* `dir` must not be the project's root: every other file under it is deleted. Adds the files that
 * turn out to hold a private key to folder->skipped. */
MUST_USE const struct problem *upload_folder(const void *ctx, struct remote *remote,
                                             struct folder *folder, const char *dir,
                                             struct upload *upload);
