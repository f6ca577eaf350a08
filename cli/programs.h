/* Finding and running the other programs that `saferoom` needs. */
#pragma once

#include <sys/types.h>

#include "core/base/problem.h"

/* Where the two .fcgi files are: beside this program in a build, else where they were installed. */
const char *programs_folder(const void *ctx);

/* Searches PATH, then /usr/sbin, which a plain user's PATH lacks. NULL if it is in neither. */
const char *program_find(const void *ctx, const char *name);

/* Starts `argv` as the leader of a process group, with its output on our standard error. It gets
 * SIGTERM if we die. `environment` is NULL to pass on our own. */
MUST_USE const struct problem *program_start(const void *ctx, const char *const *argv,
                                             const char *const *environment, pid_t *pid);

/* Sends SIGTERM, and after `grace_ms` kills whatever is left of the group. Takes 0 for no process.
 */
void program_stop(pid_t pid, int64_t grace_ms);
