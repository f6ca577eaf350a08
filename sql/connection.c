#include "sql/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "sql/attendance.h"
#include "sql/link_watch.h"
#include "sql/migrate.h"

enum {
    BUSY_TIMEOUT_MS = 5000,
    SCRUB_TIMEOUT_MS = 100
};

static const char pragmas[] = "PRAGMA synchronous = FULL;"
                              "PRAGMA foreign_keys = ON;"
                              "PRAGMA secure_delete = ON;"
                              "PRAGMA temp_store = MEMORY;"
                              "PRAGMA journal_size_limit = 16777216;";

const struct problem *connection_problem(const void *ctx, const struct store *store)
{
    bool full = sqlite3_errcode(store->db) == SQLITE_FULL;

    errno = full ? ENOSPC : EIO;

    struct problem *problem = NEW(ctx, struct problem);

    *problem = *problem_from_errno(problem, "use", store->path);
    problem->cause =
        text_format(problem, "Cannot use %s: %s.", store->path, sqlite3_errmsg(store->db));
    return problem;
}

bool connection_lost_race(const struct store *store, int *tries)
{
    int code = sqlite3_extended_errcode(store->db);

    if ((code != SQLITE_READONLY_RECOVERY && code != SQLITE_READONLY_CANTINIT) ||
        *tries == BUSY_TIMEOUT_MS)
        return false;
    clock_sleep((*tries)++ ? 1 : 0);
    return true;
}

void connection_lock(const struct store *store)
{
    while (flock(store->folder_fd, LOCK_EX) != 0 && errno == EINTR)
        continue;
}

void connection_unlock(const struct store *store)
{
    link_watch_release(store->link_watch);
    flock(store->folder_fd, LOCK_UN);
}

bool connection_is_locked_by_another(const struct store *store)
{
    return flock(store->folder_fd, LOCK_SH | LOCK_NB) != 0 || flock(store->folder_fd, LOCK_UN) != 0;
}

void connection_roll_back(const struct store *store)
{
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
}

static int close_store(struct store *store)
{
    bool may_checkpoint = store->db && sqlite3_db_readonly(store->db, "main") == 0;

    connection_close_rows(store);
    for (size_t i = 0; i < QUERY_COUNT; i++)
        sqlite3_finalize(store->statements[i]);
    if (may_checkpoint) {
        connection_lock(store);
        migrate_spare_if_newer(store);
    }
    sqlite3_close(store->db);
    close(store->folder_fd);
    return 0;
}

/* Unlike access(), this counts the capability with which a `dev` that root started enters a closed
 * folder. A reader would otherwise take the store's log for missing. */
static int access_as_we_are(const char *path, int mode)
{
    return faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}

/* Counting allocations would take a lock that all threads share. */
static void configure_library(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

    sqlite3_vfs *files = sqlite3_vfs_find(NULL);

    files->xSetSystemCall(files, "access", (sqlite3_syscall_ptr)access_as_we_are);
}

static const struct problem *settle_in(const void *ctx, struct store *store,
                                       enum store_access access)
{
    if (sqlite3_exec(store->db, pragmas, NULL, NULL, NULL) != SQLITE_OK)
        return connection_problem(ctx, store);
    /* A reader of content gains nothing from a copy of what the kernel has cached. */
    if (access == STORE_READ_ONLY)
        sqlite3_exec(store->db, "PRAGMA cache_size = -256", NULL, NULL, NULL);
    return connection_migrate(ctx, store, access != STORE_READ_ONLY);
}

static const struct problem *connect(const void *ctx, struct store *store, enum store_access access)
{
    int flags = access == STORE_READ_ONLY ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    int persist = 1;

    if (access == STORE_CREATE)
        flags |= SQLITE_OPEN_CREATE;
    if (sqlite3_open_v2(store->path, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return connection_problem(ctx, store);
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    /* A reader that may not write the folder cannot make the log's files again. */
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_PERSIST_WAL, &persist);

    const struct problem *problem;
    int tries = 0;

    do
        problem = settle_in(ctx, store, access);
    while (problem && connection_lost_race(store, &tries));
    return problem;
}

const struct problem *store_open(const void *ctx, const char *data_dir, enum store_access access,
                                 struct store **opened)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    TRY(attendance_join(ctx, data_dir));

    int folder_fd = open(data_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder_fd < 0)
        return problem_from_errno(ctx, "open the store in", data_dir);
    pthread_once(&once, configure_library);

    struct store *store = NEW(ctx, struct store);

    store->folder_fd = folder_fd;
    store->path = CONCAT(store, data_dir, "/saferoom.db");
    talloc_set_destructor(store, close_store);

    const struct problem *problem = connect(ctx, store, access);

    if (problem) {
        talloc_free(store);
        return problem;
    }
    if (access != STORE_READ_ONLY)
        store->link_watch = link_watch_start(store, store->db, data_dir);
    *opened = store;
    return NULL;
}

void store_release_memory(struct store *store)
{
    sqlite3_db_release_memory(store->db);
}

void store_scrub(struct scope *scope)
{
    struct store *store = scope->store;

    store_drop_moment(scope);
    connection_close_rows(store);
    connection_lock(store);
    sqlite3_busy_timeout(store->db, SCRUB_TIMEOUT_MS);
    sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    connection_unlock(store);
}
