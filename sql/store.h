/* The SQLite store, and the named queries in sql/queries that run on it.
 *
 * A query that fails is remembered in scope->store_failure, and every later query of that scope
 * does nothing and finds nothing. So callers check once: store_end() does it for a transaction, the
 * dispatcher for a request, and store_outcome() anywhere else. Check before acting outside the
 * store on something that was not found. */
#pragma once

#include "core/base/scope.h"
#include "sql/queries.h"
#include "sql/values.h"

enum store_access {
    STORE_READ_ONLY,
    STORE_READ_WRITE, /* also migrates */
    STORE_CREATE,     /* also makes the file */
};

/* A connection for one thread at a time. talloc_free() closes it. */
MUST_USE const struct problem *store_open(const void *ctx, const char *data_dir,
                                          enum store_access access, struct store **store);

/* From now on, threads that write at the same time share a commit and its sync. Call it before any
 * thread starts, and only in a process that opens no other store. */
void store_group_writes(void);

/* Empties the connection's cache of pages. */
void store_release_memory(struct store *store);

/* Begins a write transaction, queueing behind every other writer, and renews scope->now. All writes
 * need one. An inner transaction joins the outer, and its problem must be passed outwards. */
MUST_USE const struct problem *store_begin(struct scope *scope);

/* Likewise, for rows that may be lost in a power cut. It skips the sync. */
MUST_USE const struct problem *store_begin_unsynced(struct scope *scope);

/* Begins a transaction in which all reads see one moment. No write may begin inside it. */
MUST_USE const struct problem *store_begin_read(struct scope *scope);

/* Has all reads see one moment, which spares each its locks, until a write begins or the moment is
 * dropped. Drop it before any wait, since the log cannot be emptied meanwhile. */
void store_hold_moment(struct scope *scope);
void store_drop_moment(struct scope *scope);
/* If a moment is held, takes a new one, so that later reads see all that is committed by now. */
void store_renew_moment(struct scope *scope);

/* Commits if `problem` is NULL and no query failed, else rolls back. Returns what went wrong:
 *
 *     TRY(store_begin(scope));
 *     return store_end(scope, change_things(scope)); */
MUST_USE const struct problem *store_end(struct scope *scope, const struct problem *problem);

/* For a job of many long transactions: after each, lets the writers that it held up have the store
 * for as long as they keep it busy, but no longer than half of what the transaction took. */
void store_give_way(struct scope *scope);

/* Calls `action` once the outermost transaction has committed, and never if it does not. */
void store_after_commit(struct scope *scope, void (*action)(const struct config *, int64_t),
                        int64_t argument);

/* The failure of a query if there was one, since it may have caused `problem`; else `problem`. */
MUST_USE const struct problem *store_outcome(const struct scope *scope,
                                             const struct problem *problem);

/* `in` and `out` may be NULL. Returns the number of rows changed. */
int64_t store_run(struct scope *scope, enum query query, const struct sql_in *in);

/* Reads the first row, or returns false and leaves `out` alone. */
bool store_get(struct scope *scope, enum query query, const struct sql_in *in,
               const struct sql_out *out);

/* Strings in `in` must last while the rows are read. Reading may stop early, and must not go on
 * past the start or end of a transaction, or another use of the same query. Outside a transaction,
 * unread rows hold later reads at the same moment, until the rows or the scope are freed. */
struct rows *store_rows(struct scope *scope, enum query query, const struct sql_in *in);
bool rows_next(struct rows *rows, const struct sql_out *out);

/* Empties the write-ahead log, which still holds deleted content, unless a reader is in the way. */
void store_scrub(struct scope *scope);
