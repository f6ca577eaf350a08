#include <assert.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "sql/group.h"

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

static void end_read(struct scope *scope)
{
    connection_close_rows(scope->store);
    store_run(scope, Q_commit, NULL);
    connection_roll_back(scope->store);
}

void store_hold_moment(struct scope *scope)
{
    assert(!scope->store->depth && !scope->store->holding);
    store_run(scope, Q_begin_read, NULL);
    scope->store->holding = true;
}

void store_drop_moment(struct scope *scope)
{
    if (scope->store->holding)
        end_read(scope);
    scope->store->holding = false;
}

void store_renew_moment(struct scope *scope)
{
    if (scope->store->holding && !scope->store->depth) {
        store_drop_moment(scope);
        store_hold_moment(scope);
    }
}

static const struct problem *begin(struct scope *scope, bool writing, bool synced)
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
        store_drop_moment(scope);
        group_enter(scope, synced);
        store->began_at = clock_steady();
        scope->now = clock_now();
    } else if (!store->holding) {
        store_run(scope, Q_begin_read, NULL);
    }
    return scope->store_failure ? store_end(scope, NULL) : NULL;
}

const struct problem *store_begin(struct scope *scope)
{
    return begin(scope, true, true);
}

const struct problem *store_begin_unsynced(struct scope *scope)
{
    return begin(scope, true, false);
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
    connection_close_rows(connection_in_use(store));
    if (store->writing) {
        group_leave(scope, !problem);
        store->wrote_for = clock_steady() - store->began_at;
    } else if (!store->holding) {
        end_read(scope);
    }
    store->writing = false;
    problem = store_outcome(scope, problem);
    for (struct after_commit *entry = scope->after_commit; entry && !problem; entry = entry->next)
        entry->action(scope->config, entry->argument);
    scope->after_commit = NULL;
    return problem;
}

void store_give_way(struct scope *scope)
{
    int64_t until = clock_steady() + scope->store->wrote_for / 2;
    int64_t version = 0;

    store_get(scope, Q_data_version, NULL, OUT(&version));
    for (bool busy = true; busy && clock_steady() + 1 < until;) {
        int64_t before = version;

        clock_sleep(1);
        store_get(scope, Q_data_version, NULL, OUT(&version));
        busy = version != before || connection_is_locked_by_another(scope->store);
    }
}
