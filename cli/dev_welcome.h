/* What `saferoom dev` gives a newcomer: a key, an example, and the lines to paste. */
#pragma once

#include <sys/types.h>

#include "core/base/scope.h"

/* Makes a new admin key and a link to the example, and prints them as text or as one JSON line. */
MUST_USE const struct problem *dev_welcome(struct scope *scope, bool as_json, pid_t server_pid,
                                           pid_t worker_pid);
