#include <assert.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "sql/migrate.h"

struct after_commit {
    void (*action)(const struct config *, int64_t);
    int64_t argument;
    struct after_commit *next;
};

void store_after_commit(struct scope *scope, void (*action)(const struct config *, int64_t),
                        int64_t argument)
{
    struct after_commit *entry = NEW(scope, struct after_commit);

    *entry = (struct after_commit){action, argument, scope->after_commit};
    scope->after_commit = entry;
}

const struct problem *store_outcome(const struct scope *scope, const struct problem *problem)
{
    return scope->store_failure ? scope->store_failure : problem;
}

static const struct problem *begin(struct scope *scope, bool writing, bool unsynced)
{
    struct store *store = scope->store;

    TRY(scope->store_failure);
    if (store->depth++) {
        assert(store->writing || !writing);
        return NULL;
    }
    connection_close_rows(store);
    store->writing = writing;
    if (writing) {
        connection_lock(store);
        scope->now = clock_now();
    }
    /* A pragma takes effect when it is compiled, so it cannot be a kept query. */
    if (writing && unsynced != store->unsynced) {
        const char *sql = unsynced ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL";

        if (sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK)
            store->unsynced = unsynced;
        else
            scope->store_failure = connection_problem(scope, store);
    }
    store_run(scope, writing ? Q_begin_write : Q_begin_read, NULL);
    if (writing)
        migrate_check_unchanged(scope);
    return scope->store_failure ? store_end(scope, NULL) : NULL;
}

const struct problem *store_begin(struct scope *scope)
{
    return begin(scope, true, false);
}

const struct problem *store_begin_unsynced(struct scope *scope)
{
    return begin(scope, true, true);
}

const struct problem *store_begin_read(struct scope *scope)
{
    return begin(scope, false, false);
}

const struct problem *store_end(struct scope *scope, const struct problem *problem)
{
    struct store *store = scope->store;

    if (--store->depth)
        return store_outcome(scope, problem);
    connection_close_rows(store);
    if (!problem)
        store_run(scope, Q_commit, NULL);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    if (store->writing)
        connection_unlock(store);
    store->writing = false;
    problem = store_outcome(scope, problem);
    for (struct after_commit *entry = scope->after_commit; entry && !problem; entry = entry->next)
        entry->action(scope->config, entry->argument);
    scope->after_commit = NULL;
    return problem;
}
