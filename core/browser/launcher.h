/* The process that starts browsers. It is forked from the worker before that reads the model key or
 * opens the store, and before it leaves root, so that it can become a user of its own.
 *
 * For each browser it forks a keeper, which starts the jail, runs its gate, and kills it when it
 * holds too much memory or when the worker lets go. */
#pragma once

#include "core/base/config.h"

/* The launcher's whole life. It ends when the worker's end of `orders` closes. */
_Noreturn void launcher_run(const struct config *config, int orders);

/* Asks for a browser. Closing `devtools` ends it. `complaints` is its standard error, where a line
 * that starts with "saferoom: " says why it did not start or was killed. */
bool launcher_order(int orders, int *devtools, int *complaints);
