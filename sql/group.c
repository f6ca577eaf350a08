#include "sql/group.h"

#include <pthread.h>
#include <semaphore.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "sql/migrate.h"

/* A transaction that is older takes no more members, so other processes get their turn. */
enum {
    OPEN_MICROSECONDS = 2000
};

/* A thread that sleeps: in the queue for its turn, or in the group for the commit. */
struct sleeper {
    struct scope *scope;
    sem_t wake;
    struct sleeper *next;
};

static struct {
    bool enabled;
    pthread_mutex_t lock;
    bool taken;
    struct sleeper *first;
    struct sleeper **end;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .end = &queue.first};

/* It belongs to whoever has the turn. */
static struct {
    struct store *store; /* its first member's, or NULL if none is open */
    struct sleeper *members;
} group;

void store_group_writes(void)
{
    queue.enabled = true;
}

static void sleep_until_woken(struct sleeper *sleeper)
{
    while (sem_wait(&sleeper->wake) != 0)
        continue;
    sem_destroy(&sleeper->wake);
}

static void take_turn(void)
{
    struct sleeper me = {0};

    pthread_mutex_lock(&queue.lock);

    bool taken = queue.taken;

    queue.taken = true;
    if (taken) {
        sem_init(&me.wake, 0, 0);
        *queue.end = &me;
        queue.end = &me.next;
    }
    pthread_mutex_unlock(&queue.lock);
    if (taken)
        sleep_until_woken(&me);
}

static void pass_turn(void)
{
    pthread_mutex_lock(&queue.lock);

    struct sleeper *next = queue.first;

    queue.taken = next != NULL;
    if (next && !(queue.first = next->next))
        queue.end = &queue.first;
    pthread_mutex_unlock(&queue.lock);
    if (next)
        sem_post(&next->wake);
}

static bool anyone_queues(void)
{
    pthread_mutex_lock(&queue.lock);

    bool any = queue.first != NULL;

    pthread_mutex_unlock(&queue.lock);
    return any;
}

static void open_transaction(struct scope *scope, bool synced)
{
    struct store *store = scope->store;

    connection_lock(store);
    store->opened_at = clock_steady_microseconds();
    /* A pragma takes effect when it is compiled, so it cannot be a kept query. */
    if (synced == store->unsynced) {
        const char *sql = synced ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL";

        if (sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK)
            store->unsynced = !synced;
        else
            scope->store_failure = connection_problem(scope, store);
    }
    store_run(scope, Q_begin_write, NULL);
    migrate_check_unchanged(scope);
}

void group_enter(struct scope *scope, bool synced)
{
    if (queue.enabled)
        take_turn();
    if (group.store) {
        scope->store->borrowed = group.store;
        store_run(scope, Q_savepoint, NULL);
    } else {
        open_transaction(scope, synced);
    }
}

/* Ends a later member's savepoint. Returns whether the earlier members' writes still stand, which
 * they may not after a failure: SQLite then rolls back the whole transaction if it sees fit. */
static bool settle(struct scope *scope, bool keep)
{
    const struct problem *failure = scope->store_failure;

    scope->store_failure = NULL;
    if (!keep || failure)
        store_run(scope, Q_savepoint_undo, NULL);
    store_run(scope, Q_savepoint_release, NULL);

    bool stands = !scope->store_failure;

    if (failure)
        scope->store_failure = failure;
    return stands;
}

/* Commits or rolls back. Returns the failure that the other members must be told of, if any. */
static const struct problem *close_transaction(struct scope *scope, struct store *store,
                                               bool commit)
{
    const struct problem *failure = scope->store_failure;
    const struct problem *outcome = failure;

    if (commit) {
        scope->store_failure = NULL;
        store_run(scope, Q_commit, NULL);
        outcome = scope->store_failure;
        scope->store_failure = failure ? failure : outcome;
    }
    connection_roll_back(store);
    connection_unlock(store);
    return outcome;
}

static const struct problem *copy_failure(const void *ctx, const struct problem *failure)
{
    struct problem *copy = problem_new(ctx, failure->kind, failure->code, "%s", failure->detail);

    copy->cause = failure->cause ? CONCAT(copy, failure->cause) : NULL;
    return copy;
}

/* Passes the turn on, and wakes the members. They share `failure`, if there is one. */
static void dissolve(const struct problem *failure)
{
    struct sleeper *member = group.members;

    if (member) {
        group.store = NULL;
        group.members = NULL;
    }
    if (queue.enabled)
        pass_turn();
    for (struct sleeper *next; member; member = next) {
        next = member->next;
        if (failure && !member->scope->store_failure)
            member->scope->store_failure = copy_failure(member->scope, failure);
        sem_post(&member->wake);
    }
}

static void hand_on(struct scope *scope, struct store *store)
{
    struct sleeper *me = NEW(scope, struct sleeper);

    *me = (struct sleeper){.scope = scope, .next = group.members};
    sem_init(&me->wake, 0, 0);
    group.store = store;
    group.members = me;
    pass_turn();
    sleep_until_woken(me);
    talloc_free(me);
}

void group_leave(struct scope *scope, bool keep)
{
    struct store *own = scope->store;
    struct store *store = connection_in_use(own);
    bool stands = own->borrowed ? settle(scope, keep) : keep && !scope->store_failure;

    /* With no sync to share, there is nothing to wait for. */
    if (stands && queue.enabled && !store->unsynced &&
        clock_steady_microseconds() - store->opened_at < OPEN_MICROSECONDS && anyone_queues())
        hand_on(scope, store);
    else
        dissolve(close_transaction(scope, store, stands));
    own->borrowed = NULL;
}
