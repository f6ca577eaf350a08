/* What a project keeps of its past, and the limits that this gives way to. */
#pragma once

#include "core/projects.h"

/* Ends a write that found the project as `before`. Drops the oldest versions that no link or rev
 * needs until the project and the store are within their limits, and refuses the write if that is
 * not enough. A write that takes no more than before is never refused. */
MUST_USE const struct problem *history_make_room(struct scope *scope, const struct project *before);

/* Drops the versions that were replaced more than versions.retention ago, and that nothing needs.
 */
MUST_USE const struct problem *history_sweep(struct scope *scope);

/* Erases the content of deleted files that no rev needs. Needs a write transaction. */
void history_erase_deleted(struct scope *scope, int64_t project_id);
