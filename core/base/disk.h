/* Files and folders on the server's own disk. */
#pragma once

#include <sys/types.h>

#include "core/base/buffer.h"
#include "core/base/problem.h"

/* The contents are followed by a NUL. `name` is for the problem. */
MUST_USE const struct problem *disk_read_from(const void *ctx, int fd, const char *name,
                                              struct bytes *contents);
MUST_USE const struct problem *disk_read(const void *ctx, const char *path, struct bytes *contents);

/* Replaces the file in one step, so that no reader sees part of it. It is not synced. */
MUST_USE const struct problem *disk_write(const void *ctx, const char *path, struct bytes contents,
                                          mode_t mode);

/* Makes the folder with `mode`, whatever the umask, and missing parents for all to pass through. */
MUST_USE const struct problem *disk_make_folder(const void *ctx, const char *path, mode_t mode);

/* Removes what it can of a tree, and never follows a symbolic link. */
void disk_remove_tree(const char *path);

/* `path` from the root, taking a relative one from `folder`, or from the working folder if NULL. */
const char *disk_absolute(const void *ctx, const char *folder, const char *path);
const char *disk_parent(const void *ctx, const char *path);
