/* Errors as values. A function that can fail returns a problem, or NULL for success. */
#pragma once

#include <stdint.h>

enum problem_kind {
    PROBLEM_INVALID,
    PROBLEM_UNAUTHENTICATED,
    PROBLEM_FORBIDDEN,
    PROBLEM_NOT_FOUND,
    PROBLEM_WRONG_METHOD,
    PROBLEM_CONFLICT,
    PROBLEM_GONE,
    PROBLEM_PRECONDITION,
    PROBLEM_TOO_LARGE,
    PROBLEM_UNSUPPORTED,
    PROBLEM_WRONG_RANGE,
    PROBLEM_WRONG_HOST,
    PROBLEM_TOO_OFTEN,
    /* The kinds from here on are the server's fault, and are logged. */
    PROBLEM_INTERNAL,
    PROBLEM_UNAVAILABLE,
    PROBLEM_DISK_FULL,
};

struct problem {
    enum problem_kind kind;
    const char *code;   /* stable, in snake_case: programs match on it */
    const char *detail; /* names the cause and says what to do */
    const char *cause;  /* for the operator alone, such as a path and an errno; may be NULL */
    int64_t retry_after_seconds;
    const struct json *extra; /* further members for the problem document; may be NULL */
};

#define MUST_USE __attribute__((warn_unused_result))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const struct problem *tried_ = (call);                                                     \
        if (tried_)                                                                                \
            return tried_;                                                                         \
    } while (0)

struct problem *problem_new(const void *ctx, enum problem_kind kind, const char *code,
                            const char *format, ...)
    __attribute__((format(printf, 4, 5), returns_nonnull));

/* The failure, in errno, to `verb` `object`: ("read", path). */
const struct problem *problem_from_errno(const void *ctx, const char *verb, const char *object)
    __attribute__((returns_nonnull));

/* The same problem, with `place` and a colon before its detail. NULL stays NULL. */
const struct problem *problem_at(const void *ctx, const char *place, const struct problem *problem);

/* Writes one line to standard error, in the form that core/base/log.h sets. */
void problem_log(const struct problem *problem);
