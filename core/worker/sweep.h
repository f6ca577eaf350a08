/* Removes what has expired. Nothing depends on it for safety: reads check expiry themselves. */
#pragma once

#include "core/base/scope.h"

typedef const struct problem *sweeper(struct scope *scope);

/* All but that of the errors, in the order that the worker runs them. The last is NULL. */
extern sweeper *const sweeps[];
