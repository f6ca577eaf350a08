/* A copy of the whole store in a file of its own. */
#pragma once

#include "sql/store.h"

struct snapshot;

/* Opens the file, which exists, so the right to do so may then be given up. It makes no file beside
 * it. `name` is for problems. talloc_free() closes it. */
MUST_USE const struct problem *snapshot_open(const void *ctx, const char *path, const char *name,
                                             struct snapshot **snapshot);

/* Fills the empty file with the store as of one moment. Writers carry on meanwhile.
 */
MUST_USE const struct problem *snapshot_take(struct scope *scope, struct snapshot *snapshot,
                                             int64_t *size);

/* Marks the file as having no log, syncs it, and reads all of it. Refuses a file that is damaged,
 * is not a store, or is from a newer release. */
MUST_USE const struct problem *snapshot_seal(const void *ctx, struct snapshot *snapshot);
