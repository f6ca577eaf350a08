/* The data folder of an install. */
#pragma once

#include "core/base/scope.h"

/* Makes or migrates the store and all beside it, and gives the scope its connection. The folder
 * itself must exist. It never removes anything, so it is safe to repeat. */
MUST_USE const struct problem *install_prepare(struct scope *scope);

/* Whether the store answers. */
MUST_USE const struct problem *install_check(struct scope *scope);
