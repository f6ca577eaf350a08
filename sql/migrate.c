/* Runs the built-in sql/migrations in order. The store's user_version counts those it has had. */
#include "sql/migrate.h"

#include "core/base/assets.h"
#include "core/base/memory.h"

enum {
    APPLICATION_ID = 0x5366526D /* "SfRm" */
};

/* The migration that takes a store from `version` to the next, or NULL. */
static const char *migration_from(int version)
{
    for (const struct asset *asset = assets; asset->path; asset++)
        if (text_starts_with(asset->path, "sql/migrations/") && version-- == 0)
            return asset->contents.data;
    return NULL;
}

static const struct problem *execute(const void *ctx, struct store *store, const char *sql)
{
    if (sqlite3_exec(store->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        return connection_problem(ctx, store);
    return NULL;
}

/* Closing the connection would otherwise move the log's writes into the file. */
static void leave_log_alone(const struct store *store)
{
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

static const struct problem *refuse(const void *ctx, const struct store *store, const char *code,
                                    const char *cause)
{
    struct problem *problem = problem_new(
        ctx, PROBLEM_UNAVAILABLE, code,
        "The store is not of this release of Saferoom. The server's log says what to do.");

    leave_log_alone(store);
    problem->cause = CONCAT(problem, store->path, cause);
    return problem;
}

static const struct problem *check_not_newer(const void *ctx, const struct store *store,
                                             int version)
{
    if (version == 0 || migration_from(version - 1))
        return NULL;
    return refuse(ctx, store, "store_too_new",
                  " is from a newer release, and was left as it is. Upgrade Saferoom.");
}

const struct problem *migrate_read_version(const void *ctx, struct store *store, int *version)
{
    sqlite3_stmt *row = NULL;
    const struct problem *problem = NULL;

    if (sqlite3_prepare_v2(store->db, query_texts[Q_store_identity], -1, &row, NULL) != SQLITE_OK ||
        sqlite3_step(row) != SQLITE_ROW)
        problem = connection_problem(ctx, store);
    else if (sqlite3_column_int(row, 1) != APPLICATION_ID && !sqlite3_column_int(row, 2))
        problem = refuse(ctx, store, "unavailable", " is not a Saferoom store.");
    else
        *version = sqlite3_column_int(row, 0);
    sqlite3_finalize(row);
    return problem ? problem : check_not_newer(ctx, store, *version);
}

void migrate_check_unchanged(struct scope *scope)
{
    int64_t version;

    if (store_get(scope, Q_store_version, NULL, OUT(&version)))
        scope->store_failure = check_not_newer(scope, scope->store, (int)version);
}

void migrate_spare_if_newer(struct store *store)
{
    void *ctx = must(talloc_new(NULL));

    if (migrate_read_version(ctx, store, &(int){0}))
        leave_log_alone(store);
    talloc_free(ctx);
}

/* Foreign keys are off meanwhile, or rebuilding a table would delete the rows that refer to it. */
static const struct problem *migrate_locked(const void *ctx, struct store *store)
{
    int version = 0;

    TRY(migrate_read_version(ctx, store, &version));
    /* Only a file with no tables yet can take this. */
    if (!version)
        TRY(execute(ctx, store, "PRAGMA auto_vacuum = INCREMENTAL"));
    TRY(execute(ctx, store,
                "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE"));
    for (; migration_from(version); version++)
        TRY(execute(ctx, store, migration_from(version)));
    return execute(ctx, store,
                   text_format(ctx,
                               "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT;"
                               "PRAGMA foreign_keys = ON",
                               APPLICATION_ID, version));
}

const struct problem *connection_migrate(const void *ctx, struct store *store, bool may_write)
{
    int version = 0;

    TRY(migrate_read_version(ctx, store, &version));
    /* A copy, such as a backup, has no log yet. */
    if (!migration_from(version))
        return may_write ? execute(ctx, store, "PRAGMA journal_mode = WAL") : NULL;
    if (!may_write)
        return refuse(ctx, store, "unavailable", " is from an older release. Run `saferoom init`.");
    connection_lock(store);

    const struct problem *problem = migrate_locked(ctx, store);

    connection_unlock(store);
    return problem;
}
