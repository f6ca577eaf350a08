#include "core/operate/restore.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/audit.h"
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/operate/durable.h"
#include "core/operate/install.h"
#include "core/spool.h"
#include "sql/attendance.h"
#include "sql/snapshot.h"

#define STORE_NAME "/saferoom.db"

enum {
    COPY_CHUNK = 1 << 20
};

bool restore_has_log(const void *ctx, const char *path)
{
    struct stat status;

    return stat(CONCAT(ctx, path, "-wal"), &status) == 0 && status.st_size > 0;
}

static const struct problem *copy_in(const void *ctx, const struct restore *restore,
                                     const char *path)
{
    char *chunk = must(talloc_size(ctx, COPY_CHUNK));
    FILE *copy = fopen(path, "wxe");
    const struct problem *problem = NULL;
    ssize_t count;

    if (!copy)
        return problem_from_errno(ctx, "write", path);
    while ((count = read(restore->fd, chunk, COPY_CHUNK)) > 0 &&
           fwrite(chunk, (size_t)count, 1, copy) == 1)
        continue;
    if (count < 0)
        problem = problem_from_errno(ctx, "read", restore->name);
    else if (count > 0 || fflush(copy) != 0)
        problem = problem_from_errno(ctx, "write", path);
    fclose(copy);
    return problem;
}

static const struct problem *check_copy(const void *ctx, const struct restore *restore,
                                        const char *path)
{
    struct snapshot *snapshot;

    TRY(snapshot_open(ctx, path, restore->name, &snapshot));
    TRY(snapshot_seal(ctx, snapshot));
    talloc_free(snapshot);
    return NULL;
}

/* A store that cannot be opened is no obstacle: that may be the reason for the restore. */
static const struct problem *open_replaced(struct scope *replaced, struct restore *restore)
{
    const char *folder = replaced->config->data_dir;

    if (access(CONCAT(replaced, folder, STORE_NAME), F_OK) != 0)
        return NULL;
    restore->set_aside =
        CONCAT(replaced, folder, "/", durable_name(replaced, "saferoom-replaced", replaced->now));
    replaced->store_failure = store_open(replaced, folder, STORE_READ_WRITE, &replaced->store);
    if (replaced->store_failure && text_equal(replaced->store_failure->code, "store_too_new"))
        return replaced->store_failure;
    return NULL;
}

static const struct problem *bring_up_to_date(struct scope *restored, struct scope *replaced,
                                              struct restore *restore)
{
    TRY(carry_over(restored, replaced->store ? replaced : NULL, restore->keep_links,
                   &restore->carried));

    const struct problem *failure = replaced->store_failure;

    if (failure)
        restore->unread = failure->cause ? failure->cause : failure->detail;
    audit_record(restored, &(struct audit_act){.action = AUDIT_STORE_RESTORED,
                                               .details = restore_to_json(restored, restore)});
    return NULL;
}

/* Closing a store moves its log into its file, so that each is then whole by itself. */
static const struct problem *prepare(const void *ctx, const struct config *config,
                                     const char *staging, struct restore *restore)
{
    struct scope *restored = scope_new(ctx, config, NULL);
    struct scope *replaced = scope_new(ctx, config, NULL);

    TRY(store_open(restored, staging, STORE_READ_WRITE, &restored->store));
    TRY(open_replaced(replaced, restore));
    TRY(store_begin(restored));
    TRY(store_end(restored, bring_up_to_date(restored, replaced, restore)));
    TALLOC_FREE(replaced->store);
    TALLOC_FREE(restored->store);
    if (restore_has_log(ctx, CONCAT(ctx, staging, STORE_NAME)))
        return problem_new(ctx, PROBLEM_DISK_FULL, "disk_full",
                           "Cannot finish writing in %s. Make room on its disk.", staging);
    return NULL;
}

/* The store's name is never missing, and the old log is gone before the new file could meet it. */
static bool swap(const void *ctx, const char *folder, const char *staged, const char *set_aside)
{
    const char *path = CONCAT(ctx, folder, STORE_NAME);
    const char *log = CONCAT(ctx, path, "-wal");

    if (set_aside && link(path, set_aside) != 0)
        return false;
    if (restore_has_log(ctx, path) &&
        rename(log, CONCAT(ctx, set_aside ? set_aside : durable_name(ctx, path, clock_now()),
                           "-wal")) != 0)
        return false;
    return (unlink(CONCAT(ctx, path, "-shm")) == 0 || errno == ENOENT) && durable_sync(folder) &&
           rename(staged, path) == 0 && durable_sync(folder);
}

static const struct problem *replace(const void *ctx, const struct config *config,
                                     const char *staging, struct restore *restore)
{
    const char *staged = CONCAT(ctx, staging, STORE_NAME);

    TRY(disk_make_folder(ctx, staging, 0700));
    TRY(copy_in(ctx, restore, staged));
    TRY(check_copy(ctx, restore, staged));
    TRY(prepare(ctx, config, staging, restore));
    /* The web server sends granted assets from the spool without asking anybody. */
    disk_remove_tree(spool_folder(ctx, config));
    if (!swap(ctx, config->data_dir, staged, restore->set_aside))
        return problem_from_errno(ctx, "replace the store in", config->data_dir);
    return install_prepare(scope_new(ctx, config, NULL));
}

const struct problem *restore_run(const void *ctx, const struct config *config,
                                  struct restore *restore)
{
    const char *staging = CONCAT(ctx, config->data_dir, "/saferoom-restoring");

    TRY(attendance_exclude_others(ctx, config->data_dir));
    disk_remove_tree(staging);

    const struct problem *problem = replace(ctx, config, staging, restore);

    disk_remove_tree(staging);
    return problem;
}

struct json *restore_to_json(const void *ctx, const struct restore *restore)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "path", restore->name);
    JSON_SET(json, "set_aside", restore->set_aside);
    JSON_SET(json, "unread", restore->unread);
    JSON_SET(json, "keys_revoked", restore->carried.keys_revoked);
    JSON_SET(json, "links_ended", restore->carried.links_ended);
    return json;
}
