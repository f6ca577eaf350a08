/* What an install with its own users has on a Debian system, besides the virtual hosts. All of it
 * is for root. */
#pragma once

#include "core/base/config.h"

/* Runs a command line with sh. Its output is shown only if it fails, as part of the problem. */
MUST_USE const struct problem *system_run(const void *ctx, const char *command);

/* Writes the scripts through which suexec starts each program as its user. */
MUST_USE const struct problem *system_write_starters(const void *ctx, const struct config *config);

/* Starts the worker afresh, and the programs too if `with_programs`, now and at each boot. */
MUST_USE const struct problem *system_start_units(const void *ctx, const struct config *config,
                                                  bool with_programs);

/* Undoes the two above. */
MUST_USE const struct problem *system_withdraw(const void *ctx);
