/* What the files of sql/ share. Nothing outside it includes this. */
#pragma once

#include <sqlite3.h>

#include "sql/store.h"

struct store {
    sqlite3 *db;
    const char *path;
    /* Locked across every write transaction and checkpoint. It queues writers fairly, and avoids
     * the race between a write and a checkpoint that loses commits before SQLite 3.51.3. */
    int folder_fd;
    struct link_watch *link_watch;
    int depth;
    bool writing;
    bool unsynced;
    bool holding;           /* a read transaction is open for store_hold_moment() */
    int64_t opened_at;      /* of its write transaction, as a clock_steady_microseconds() */
    int64_t began_at;       /* its latest turn at writing, as a clock_steady() */
    int64_t wrote_for;      /* and how long that took */
    struct store *borrowed; /* another thread's, while this one writes in its transaction */
    sqlite3_stmt *statements[QUERY_COUNT];
    struct rows *open_rows[QUERY_COUNT];
};

static inline struct store *connection_in_use(struct store *store)
{
    return store->borrowed ? store->borrowed : store;
}

/* The connection's last error, as a problem. */
const struct problem *connection_problem(const void *ctx, const struct store *store);

/* Whether to try again a read that has just failed. A connection that cannot write the log's index
 * is refused if a writer changes the index while it takes its snapshot, and SQLite leaves the retry
 * to us. `tries` starts at 0. */
bool connection_lost_race(const struct store *store, int *tries);

void connection_lock(const struct store *store);
void connection_unlock(const struct store *store);
bool connection_is_locked_by_another(const struct store *store);

/* Ends the transaction, if one is still open. */
void connection_roll_back(const struct store *store);

/* Stops every query that is partway through its rows. */
void connection_close_rows(struct store *store);

/* Brings the store up to date if `may_write`. Refuses one from a newer release, untouched. */
MUST_USE const struct problem *connection_migrate(const void *ctx, struct store *store,
                                                  bool may_write);
