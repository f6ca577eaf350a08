/* An install with errors in it. */
#pragma once

#include "core/base/clock.h"
#include "core/errors/intake.h"
#include "tests/unit/install.h"

static inline const struct json *parsed(const void *ctx, const char *text)
{
    const struct json *value = NULL;

    assert_succeeds(json_parse(ctx, bytes_of(text), &value));
    return value;
}

/* Makes the test's state the scope of a new install. */
static inline int open_scope(void **state)
{
    start_test(state);
    *state = new_install(*state, "errors.retention=30 d");
    return 0;
}

static inline int close_scope(void **state)
{
    return talloc_free(talloc_parent(*state));
}

/* Stores JSON Lines, all of which must be good, and gives their ids. */
static inline const int64_t *ingest(struct scope *scope, const char *lines)
{
    struct error_batch batch;
    const int64_t *ids = NULL;

    assert_succeeds(error_batch_read(scope, bytes_of(lines), &batch));
    assert_int_equal(batch.rejection_count, 0);
    assert_succeeds(intake_store(
        scope, &(struct intake_order){.key = &(struct key){.role = ROLE_ADMIN}, .batch = &batch},
        &ids));
    return ids;
}
