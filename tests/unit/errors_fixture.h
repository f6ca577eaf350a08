/* A real store in a new folder, for the tests of errors. Include it after cmocka.h. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/errors/intake.h"
#include "sql/store.h"

static inline void succeeds(const struct problem *problem)
{
    if (problem)
        fail_msg("%s %s", problem->detail, problem->cause ? problem->cause : "");
}

static inline const struct json *parsed(const void *ctx, const char *text)
{
    const struct json *value = NULL;

    succeeds(json_parse(ctx, bytes_of(text), &value));
    return value;
}

/* The state is a scope, whose parent is its config. */
static inline int open_scope(void **state)
{
    struct config *config = NEW(NULL, struct config);
    struct store *store = NULL;

    crypto_start();
    config->data_dir = must(mkdtemp(CONCAT(config, "/tmp/saferoom-test-XXXXXX")));
    config->errors_retention = 30 * DAY_MS;
    config->errors_max_rows = 1000000;
    succeeds(store_open(config, config->data_dir, STORE_CREATE, &store));
    *state = scope_new(config, config, store);
    return 0;
}

static inline int close_scope(void **state)
{
    static const char *const files[] = {"saferoom.db", "saferoom.db-wal", "saferoom.db-shm",
                                        "errors.lock"};
    struct config *config = talloc_parent(*state);

    for (size_t i = 0; i < COUNT(files); i++)
        unlink(CONCAT(config, config->data_dir, "/", files[i]));

    int status = rmdir(config->data_dir);

    talloc_free(config);
    return status;
}

/* Stores JSON Lines, all of which must be good, and gives their ids. */
static inline const int64_t *ingest(struct scope *scope, const char *lines)
{
    struct error_batch batch;
    const int64_t *ids = NULL;

    succeeds(error_batch_read(scope, bytes_of(lines), &batch));
    assert_int_equal(batch.rejection_count, 0);
    succeeds(intake_store(
        scope, &(struct intake_order){.key = &(struct key){.role = ROLE_ADMIN}, .batch = &batch},
        &ids));
    return ids;
}
