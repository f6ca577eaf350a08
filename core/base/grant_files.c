#include "core/base/grant_files.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/text.h"

enum {
    /* The layout is in core/preview/token.h. */
    TOKEN_BYTES = 64,
    LINK_ID_AT = 24,
    LOCK_FILE_MODE = 0640,
};

const char *grant_folder(const void *ctx, const char *data_dir)
{
    return CONCAT(ctx, data_dir, "/cache/spool/grants");
}

/* It lies outside the spool, which may be deleted while the lock is held. */
static int open_lock(const void *ctx, const char *data_dir, int flags)
{
    return open(CONCAT(ctx, data_dir, "/grants.lock"), O_RDONLY | O_CLOEXEC | flags,
                LOCK_FILE_MODE);
}

static int take(int fd, int operation)
{
    while (fd >= 0 && flock(fd, operation) != 0) {
        if (errno != EINTR) {
            close(fd);
            return -1;
        }
    }
    return fd;
}

int grant_lock_open(const void *ctx, const char *data_dir)
{
    return open_lock(ctx, data_dir, O_CREAT);
}

int grant_lock_for_ending(const void *ctx, const char *data_dir)
{
    return take(grant_lock_open(ctx, data_dir), LOCK_EX);
}

int grant_lock_for_making(const void *ctx, const char *data_dir)
{
    return take(open_lock(ctx, data_dir, 0), LOCK_SH | LOCK_NB);
}

static bool read_link_id(const char *name, int64_t *id)
{
    unsigned char token[TOKEN_BYTES];
    uint64_t big_endian;
    size_t length;

    if (sodium_base642bin(token, sizeof(token), name, strlen(name), NULL, &length, NULL,
                          sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0 ||
        length != sizeof(token))
        return false;
    memcpy(&big_endian, token + LINK_ID_AT, sizeof(big_endian));
    *id = (int64_t)be64toh(big_endian);
    return true;
}

static int compare_ids(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;

    return (first > second) - (first < second);
}

/* Leaves errno at 0, or at the first failure. */
static void remove_listed(DIR *folder, const int64_t *link_ids, size_t count)
{
    int64_t id;

    for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
        if (read_link_id(entry->d_name, &id) &&
            bsearch(&id, link_ids, count, sizeof(id), compare_ids) &&
            unlinkat(dirfd(folder), entry->d_name, 0) != 0 && errno != ENOENT)
            return;
}

const struct problem *grant_files_remove(const void *ctx, const char *data_dir, int64_t *link_ids,
                                         size_t count)
{
    const char *path = grant_folder(ctx, data_dir);
    DIR *folder = opendir(path);

    if (!folder)
        return errno == ENOENT || errno == ENOTDIR ? NULL : problem_from_errno(ctx, "list", path);
    qsort(link_ids, count, sizeof(*link_ids), compare_ids);
    remove_listed(folder, link_ids, count);

    const struct problem *problem =
        errno ? problem_from_errno(ctx, "remove a grant from", path) : NULL;

    closedir(folder);
    return problem;
}
