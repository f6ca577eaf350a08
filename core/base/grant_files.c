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
    /* A link's grant is found by listing its folder. To keep lists short there are 64, named for
     * the letter of a token that holds these bits of its link's id, which are random. */
    FOLDER_LETTER_AT = 41,
    FOLDER_BITS_AT = 4,
    FOLDERS = 64,
    LOCK_FILE_MODE = 0640,
};

const char *grant_path_prefix(const void *ctx, const char *data_dir)
{
    return CONCAT(ctx, data_dir, "/cache/spool/grants-");
}

static const char *folder_of(const void *ctx, const char *data_dir, char letter)
{
    return CONCAT(ctx, grant_path_prefix(ctx, data_dir), (char[]){letter, '\0'});
}

const char *grant_path(const void *ctx, const char *data_dir, const char *token)
{
    return CONCAT(ctx, folder_of(ctx, data_dir, token[FOLDER_LETTER_AT]), "/", token);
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

static const struct problem *remove_from(const void *ctx, const char *path, const int64_t *link_ids,
                                         size_t count)
{
    DIR *folder = opendir(path);

    if (!folder)
        return errno == ENOENT || errno == ENOTDIR ? NULL : problem_from_errno(ctx, "list", path);
    remove_listed(folder, link_ids, count);

    const struct problem *problem =
        errno ? problem_from_errno(ctx, "remove a grant from", path) : NULL;

    closedir(folder);
    return problem;
}

const struct problem *grant_files_remove(const void *ctx, const char *data_dir, int64_t *link_ids,
                                         size_t count)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    bool listed[FOLDERS] = {false};

    qsort(link_ids, count, sizeof(*link_ids), compare_ids);
    for (size_t i = 0; i < count; i++) {
        size_t number = (size_t)link_ids[i] >> FOLDER_BITS_AT & (FOLDERS - 1);

        if (!listed[number])
            TRY(remove_from(ctx, folder_of(ctx, data_dir, letters[number]), link_ids, count));
        listed[number] = true;
    }
    return NULL;
}
