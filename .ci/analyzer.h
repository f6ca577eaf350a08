/* Read first by clang-tidy, whose analyzer ignores returns_nonnull. It would follow each new
 * problem down the path of success, and find the results there unset. */
#pragma once

#include "core/base/problem.h"

static inline void *never_null(const void *pointer)
{
    if (!pointer)
        __builtin_unreachable();
    return (void *)pointer;
}

#define problem_new(...) ((struct problem *)never_null(problem_new(__VA_ARGS__)))
#define problem_from_errno(...) ((struct problem *)never_null(problem_from_errno(__VA_ARGS__)))
