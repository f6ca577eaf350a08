/* Ending the wait for further writes, for a writer that has shown that it has no more. */
#pragma once

#include "core/base/scope.h"

/* Publishes the port's pending rev now, if it has one. */
MUST_USE const struct problem *port_hasten(struct scope *scope, const char *project,
                                           int64_t number);
