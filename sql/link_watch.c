#include "sql/link_watch.h"

#include <string.h>
#include <unistd.h>

#include "core/base/grant_files.h"
#include "core/base/memory.h"
#include "core/base/text.h"

struct link_watch {
    const char *data_dir;
    int64_t *changed;
    size_t count;
    int lock;
};

static void note_row(void *state, int operation, const char *database, const char *table,
                     sqlite3_int64 id)
{
    struct link_watch *watch = state;

    (void)database;
    if (operation != SQLITE_INSERT && strcmp(table, "links") == 0)
        APPEND(watch, watch->changed, watch->count, id);
}

static void forget_rows(void *state)
{
    struct link_watch *watch = state;

    TALLOC_FREE(watch->changed);
    watch->count = 0;
}

/* SQLite rolls back if this returns anything but 0. */
static int end_grants(void *state)
{
    struct link_watch *watch = state;

    if (!watch->count)
        return 0;
    if (watch->lock < 0)
        watch->lock = grant_lock_for_ending(watch->changed, watch->data_dir);

    const struct problem *problem =
        watch->lock < 0
            ? problem_from_errno(watch->changed, "lock the grants in", watch->data_dir)
            : grant_files_remove(watch->changed, watch->data_dir, watch->changed, watch->count);

    if (problem)
        problem_log(problem);
    forget_rows(watch);
    return problem != NULL;
}

void link_watch_release(struct link_watch *watch)
{
    if (watch && watch->lock >= 0) {
        close(watch->lock);
        watch->lock = -1;
    }
}

struct link_watch *link_watch_start(const void *ctx, sqlite3 *db, const char *data_dir)
{
    struct link_watch *watch = NEW(ctx, struct link_watch);

    watch->data_dir = CONCAT(watch, data_dir);
    /* No grant is made until the lock's file exists, which shows that writers watch. */
    watch->lock = grant_lock_open(watch, data_dir);
    link_watch_release(watch);
    sqlite3_update_hook(db, note_row, watch);
    sqlite3_commit_hook(db, end_grants, watch);
    sqlite3_rollback_hook(db, forget_rows, watch);
    return watch;
}
