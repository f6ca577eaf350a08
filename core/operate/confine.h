/* What a FastCGI program gives up before it takes a request, on top of being a user of its own. */
#pragma once

#include "core/base/config.h"

/* For good, and for every thread started later: no new socket, no other program, and, where the
 * kernel has Landlock, no file but the data folder to read, and `writable`. Sets
 * `landlock` to the version that the kernel has, or 0. */
MUST_USE const struct problem *confine(const void *ctx, const struct config *config,
                                       const char *writable, int64_t *landlock);
