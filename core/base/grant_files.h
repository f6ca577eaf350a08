/* Where grants lie: one file a link, named by its token (docs/granted-assets.md). Both the store,
 * which ends them, and the preview program, which makes them, come here.
 *
 * One lock keeps the two apart. A writer holds it from before it removes a link's grant until the
 * link's end is committed. The preview program holds it from before it last reads the link's row
 * until the grant is in place. So a grant never outlives its row, whoever crashes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/problem.h"

const char *grant_path(const void *ctx, const char *data_dir, const char *token);
/* What every such path starts with, and no other in the spool. */
const char *grant_path_prefix(const void *ctx, const char *data_dir);

/* These return a descriptor to close, or -1. Only a writer of the store can make the lock's file.
 */
int grant_lock_open(const void *ctx, const char *data_dir);
/* Waits for grants that are being made. */
int grant_lock_for_ending(const void *ctx, const char *data_dir);
/* Never waits. */
int grant_lock_for_making(const void *ctx, const char *data_dir);

/* Removes the grants of `count` links, and sorts `link_ids`. Needs the lock. */
MUST_USE const struct problem *grant_files_remove(const void *ctx, const char *data_dir,
                                                  int64_t *link_ids, size_t count);
