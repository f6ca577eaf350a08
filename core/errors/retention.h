/* Keeps the errors within errors.retention and errors.max_rows. */
#pragma once

#include "core/base/scope.h"

/* Works for about a second, in short transactions, and sets `more` if it may not have finished.
 * Age counts from arrival. Rows over the limit come off the largest groups, oldest first, so a
 * flood of one error evicts only itself. */
MUST_USE const struct problem *retention_sweep(struct scope *scope, bool *more);
