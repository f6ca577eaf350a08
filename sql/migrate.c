/* Runs the built-in sql/migrations in order. The store's user_version counts those it has had. */
#include "core/base/assets.h"
#include "sql/connection.h"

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

static const struct problem *mismatch(const void *ctx, const struct store *store, const char *cause)
{
    struct problem *problem =
        problem_new(ctx, PROBLEM_UNAVAILABLE, "unavailable",
                    "The store and the programs are of different releases. The server's log says "
                    "what to do.");

    problem->cause = CONCAT(problem, store->path, cause);
    return problem;
}

static const struct problem *read_version(const void *ctx, struct store *store, int *version)
{
    sqlite3_stmt *statement = NULL;
    const struct problem *problem = NULL;

    if (sqlite3_prepare_v2(store->db, "PRAGMA user_version", -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_step(statement) == SQLITE_ROW)
        *version = sqlite3_column_int(statement, 0);
    else
        problem = connection_problem(ctx, store);
    sqlite3_finalize(statement);
    if (!problem && *version != 0 && !migration_from(*version - 1))
        return mismatch(ctx, store, " is from a newer release. Upgrade Saferoom.");
    return problem;
}

static const struct problem *migrate_locked(const void *ctx, struct store *store)
{
    int version = 0;

    TRY(read_version(ctx, store, &version));
    TRY(execute(ctx, store, "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE"));
    for (; migration_from(version); version++)
        TRY(execute(ctx, store, migration_from(version)));
    return execute(ctx, store, text_format(ctx, "PRAGMA user_version = %d; COMMIT", version));
}

const struct problem *connection_migrate(const void *ctx, struct store *store, bool may_write)
{
    int version = 0;

    TRY(read_version(ctx, store, &version));
    if (!migration_from(version))
        return NULL;
    if (!may_write)
        return mismatch(ctx, store, " is from an older release. Run `saferoom init`.");
    connection_lock(store);

    const struct problem *problem = migrate_locked(ctx, store);

    connection_unlock(store);
    return problem;
}
