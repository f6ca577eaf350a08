/* cmocka, with a talloc context as each test's state, and repeatable random input. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/base/problem.h"
#include "core/base/text.h"

enum {
    ROUNDS = 5000
};

static uint64_t random_state;

static inline int start_test(void **state)
{
    crypto_start();
    random_state = 1;
    *state = talloc_new(NULL);
    return 0;
}

static inline int end_test(void **state)
{
    return talloc_free(*state);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start_test, end_test)

static inline void assert_succeeds(const struct problem *problem)
{
    if (problem)
        fail_msg("%s %s", problem->detail, problem->cause ? problem->cause : "");
}

static inline void assert_refuses(const struct problem *problem, const char *words)
{
    if (!problem || !strstr(problem->detail, words))
        fail_msg("Wanted \"%s\", got \"%s\"", words, problem ? problem->detail : "success");
}

/* From 0 to `limit` - 1. */
static inline size_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

/* Up to `most` of the `|`-separated pieces, in a row. */
static inline const char *random_text(const void *ctx, const char *pieces, size_t most)
{
    struct buffer text = {.ctx = ctx};

    for (size_t left = random_below(most + 1); left; left--) {
        const char *piece = pieces + random_below(strlen(pieces));

        while (piece > pieces && piece[-1] != '|')
            piece--;
        buffer_add(&text, piece, strcspn(piece, "|"));
    }
    return buffer_text(&text);
}
