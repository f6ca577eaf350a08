#include "core/base/problem.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

struct problem *problem_new(const void *ctx, enum problem_kind kind, const char *code,
                            const char *format, ...)
{
    struct problem *problem = NEW(ctx, struct problem);
    va_list arguments;

    problem->kind = kind;
    problem->code = code;
    va_start(arguments, format);
    problem->detail = must(talloc_vasprintf(problem, format, arguments));
    va_end(arguments);
    return problem;
}

const struct problem *problem_from_errno(const void *ctx, const char *verb, const char *object)
{
    int error = errno;
    struct problem *problem =
        error == ENOSPC || error == EDQUOT
            ? problem_new(ctx, PROBLEM_DISK_FULL, "disk_full",
                          "The server's disk is full. Free some space, then try again.")
            : problem_new(ctx, PROBLEM_UNAVAILABLE, "unavailable",
                          "Saferoom cannot answer just now. Try again; the server's log has the "
                          "cause.");

    problem->cause = text_format(problem, "Cannot %s %s: %s.", verb, object, strerror(error));
    return problem;
}

const struct problem *problem_at(const void *ctx, const char *place, const struct problem *problem)
{
    if (!problem)
        return NULL;

    struct problem *placed = NEW(ctx, struct problem);

    *placed = *problem;
    placed->detail = CONCAT(placed, place, ": ", problem->detail);
    return placed;
}
