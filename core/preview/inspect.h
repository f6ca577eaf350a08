/* What can be told of a rev without running it. */
#pragma once

#include "core/base/scope.h"

struct rev;

struct findings {
    struct texts missing; /* paths that are referenced and not served */
    struct texts lines;   /* the console's line for each, and any advice to build first */
};

/* Follows the entry's markup, its CSS and its static imports. */
struct findings rev_inspect(struct scope *scope, const struct rev *rev);
