/* Which processes have used a store, so that it is never replaced under one. A process counts until
 * it ends, since it may remember what it read. Both calls take effect for that long. */
#pragma once

#include "core/base/problem.h"

/* Counts this process in. Refused while another has excluded the rest. */
MUST_USE const struct problem *attendance_join(const void *ctx, const char *data_dir);

/* Keeps every other process out. Refused if one has joined. */
MUST_USE const struct problem *attendance_exclude_others(const void *ctx, const char *data_dir);
