/* Giving the disk back what the store no longer needs. */
#pragma once

#include "core/base/scope.h"

/* Free pages are used again by later writes. This cuts the file once they are too many for that. */
MUST_USE const struct problem *shrink_sweep(struct scope *scope);
