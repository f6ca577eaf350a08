/* Each side sets its own mark and then looks for the other's, so they cannot both go ahead. A mark
 * is a read lock on a byte of the folder, which takes no right to write and ends with its process.
 */
#include "sql/attendance.h"

#include <fcntl.h>
#include <pthread.h>

#include "core/base/memory.h"
#include "core/base/seats.h"
#include "core/base/text.h"

enum mark {
    MARK_JOINED,
    MARK_EXCLUDING,
};

struct folder {
    const char *path;
    int fd;
    struct folder *next;
};

/* The process's one descriptor for the folder, or -1. */
static int descriptor_of(const char *path)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct folder *folders;

    pthread_mutex_lock(&lock);

    struct folder *folder = folders;

    while (folder && !text_equal(folder->path, path))
        folder = folder->next;

    int fd = folder ? folder->fd : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (!folder && fd >= 0) {
        folder = NEW(NULL, struct folder);
        *folder = (struct folder){CONCAT(folder, path), fd, folders};
        folders = folder;
    }
    pthread_mutex_unlock(&lock);
    return fd;
}

static bool set_mark(int fd, enum mark mark)
{
    return fd >= 0 && fcntl(fd, F_OFD_SETLK,
                            &(struct flock){.l_type = F_RDLCK, .l_start = mark, .l_len = 1}) == 0;
}

static const struct problem *being_restored(const void *ctx)
{
    return problem_new(ctx, PROBLEM_UNAVAILABLE, "unavailable",
                       "The store is being restored from a backup. Try again when that is done.");
}

const struct problem *attendance_join(const void *ctx, const char *data_dir)
{
    int fd = descriptor_of(data_dir);

    if (!set_mark(fd, MARK_JOINED))
        return problem_from_errno(ctx, "open the store in", data_dir);
    return seats_taken(fd, MARK_EXCLUDING, 1) ? being_restored(ctx) : NULL;
}

const struct problem *attendance_exclude_others(const void *ctx, const char *data_dir)
{
    int fd = descriptor_of(data_dir);

    if (!set_mark(fd, MARK_EXCLUDING))
        return problem_from_errno(ctx, "lock", data_dir);
    if (seats_taken(fd, MARK_EXCLUDING, 1))
        return being_restored(ctx);
    if (seats_taken(fd, MARK_JOINED, 1))
        return problem_new(ctx, PROBLEM_CONFLICT, "store_in_use",
                           "Programs are using the store in %s. Stop them first, as with "
                           "`saferoom disable`. Nothing was changed.",
                           data_dir);
    return NULL;
}
