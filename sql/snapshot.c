#include "sql/snapshot.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/memory.h"
#include "sql/migrate.h"

enum {
    /* Syncing in steps keeps a writer's own sync from queueing behind gigabytes. */
    PAGES_PER_SYNC = 1024,
    /* Two bytes of SQLite's header: 2 if the file has a write-ahead log, else 1. */
    FORMAT_VERSIONS_AT = 18,
};

/* The writer has seen a header that asks for a log, so it cannot also read the copy. */
struct snapshot {
    struct store writer;
    struct store reader;
    int fd;
};

static int close_snapshot(struct snapshot *snapshot)
{
    sqlite3_close(snapshot->writer.db);
    sqlite3_close(snapshot->reader.db);
    close(snapshot->fd);
    return 0;
}

static const struct problem *connect(const void *ctx, const char *path, int flags,
                                     struct store *store)
{
    const char *uri = CONCAT(ctx, "file://", url_encode_path(ctx, path), "?nolock=1");

    if (sqlite3_open_v2(uri, &store->db, flags | SQLITE_OPEN_URI, NULL) != SQLITE_OK)
        return connection_problem(ctx, store);
    return NULL;
}

const struct problem *snapshot_open(const void *ctx, const char *path, const char *name,
                                    struct snapshot **opened)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);

    if (fd < 0)
        return problem_from_errno(ctx, "open", name);

    struct snapshot *snapshot = *opened = NEW(ctx, struct snapshot);

    snapshot->fd = fd;
    snapshot->writer.path = snapshot->reader.path = name;
    talloc_set_destructor(snapshot, close_snapshot);
    TRY(connect(ctx, path, SQLITE_OPEN_READWRITE, &snapshot->writer));
    return connect(ctx, path, SQLITE_OPEN_READONLY, &snapshot->reader);
}

/* The read transaction holds one moment. Without it, each write would start the copy again. */
static const struct problem *copy_pages(struct scope *scope, const struct snapshot *snapshot)
{
    sqlite3 *copy = snapshot->writer.db;
    const struct problem *unsynced = NULL;
    sqlite3_backup *backup = NULL;
    int status = SQLITE_OK;

    store_get(scope, Q_store_version, NULL, NULL);
    TRY(scope->store_failure);
    if (sqlite3_exec(copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL,
                     NULL) == SQLITE_OK)
        backup = sqlite3_backup_init(copy, "main", scope->store->db, "main");
    while (backup && status == SQLITE_OK && !unsynced) {
        status = sqlite3_backup_step(backup, PAGES_PER_SYNC);
        if (fdatasync(snapshot->fd) != 0)
            unsynced = problem_from_errno(scope, "write", snapshot->writer.path);
    }
    sqlite3_backup_finish(backup);
    TRY(unsynced);
    return status == SQLITE_DONE ? NULL : connection_problem(scope, &snapshot->writer);
}

const struct problem *snapshot_take(struct scope *scope, struct snapshot *snapshot, int64_t *size)
{
    TRY(store_begin_read(scope));
    TRY(store_end(scope, copy_pages(scope, snapshot)));
    *size = lseek(snapshot->fd, 0, SEEK_END);
    return NULL;
}

static void hash_value(sqlite3_context *call, int count, sqlite3_value **values)
{
    const char *data = sqlite3_value_blob(values[0]);
    struct bytes bytes = {data ? data : "", (size_t)sqlite3_value_bytes(values[0])};
    void *ctx = must(talloc_new(NULL));

    (void)count;
    sqlite3_result_text(call, sha256_hex(ctx, bytes), -1, SQLITE_TRANSIENT);
    talloc_free(ctx);
}

static const struct problem *look_for_fault(const void *ctx, const struct store *store,
                                            enum query query)
{
    sqlite3_stmt *row = NULL;
    const char *fault = NULL;
    int status = sqlite3_prepare_v2(store->db, query_texts[query], -1, &row, NULL);

    if (status == SQLITE_OK)
        status = sqlite3_step(row);
    if (status != SQLITE_DONE)
        fault = text_printable(ctx, CONCAT(ctx, status == SQLITE_ROW
                                                    ? (const char *)sqlite3_column_text(row, 0)
                                                    : sqlite3_errmsg(store->db)));
    sqlite3_finalize(row);
    return fault ? problem_new(ctx, PROBLEM_INVALID, "store_damaged", "%s is damaged: %s.",
                               store->path, fault)
                 : NULL;
}

const struct problem *snapshot_seal(const void *ctx, struct snapshot *snapshot)
{
    struct store *store = &snapshot->reader;
    int version = 0;

    if (pwrite(snapshot->fd, "\1\1", 2, FORMAT_VERSIONS_AT) < 0 || fsync(snapshot->fd) != 0)
        return problem_from_errno(ctx, "write", store->path);
    sqlite3_create_function(store->db, "sha256_hex", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                            hash_value, NULL, NULL);
    TRY(migrate_read_version(ctx, store, &version));
    if (!version)
        return problem_new(ctx, PROBLEM_INVALID, "store_damaged", "%s is empty.", store->path);
    TRY(look_for_fault(ctx, store, Q_store_fault_in_pages));
    TRY(look_for_fault(ctx, store, Q_store_fault_in_references));
    return look_for_fault(ctx, store, Q_store_fault_in_contents);
}
