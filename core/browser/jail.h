/* Starts Chromium confined, or not at all.
 *
 * It gets namespaces of its own. Its network has nothing in it but one listening socket, which the
 * caller holds from outside. Its files are /usr, the fonts and an empty /tmp. Its environment is
 * empty, and its own sandbox stays on. */
#pragma once

#include <sys/types.h>

#include "core/base/config.h"

/* What Chromium and bubblewrap write to standard error goes to ours, and so does the reason if the
 * jail cannot be made. `devtools` becomes the browser's debugging pipe. Call it from a process with
 * one thread; the browser dies with that process. Returns -1 on failure. */
pid_t jail_start(const struct config *config, int devtools, int *proxy_listener);

/* The memory that a process and its descendants hold, leaving out mapped files. */
int64_t jail_memory(pid_t root);
