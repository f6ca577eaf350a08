#include "core/base/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum {
    READ_CHUNK = 16384,
    OPEN_FOLDERS = 16
};

const struct problem *disk_read_from(const void *ctx, int fd, const char *name,
                                     struct bytes *contents)
{
    struct buffer buffer = {.ctx = ctx};
    ssize_t count;

    while ((count = read(fd, buffer_reserve(&buffer, READ_CHUNK), READ_CHUNK)) > 0)
        buffer_advance(&buffer, (size_t)count);
    *contents = buffer_bytes(&buffer);
    return count < 0 ? problem_from_errno(ctx, "read", name) : NULL;
}

const struct problem *disk_read(const void *ctx, const char *path, struct bytes *contents)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return problem_from_errno(ctx, "read", path);

    const struct problem *problem = disk_read_from(ctx, fd, path, contents);

    close(fd);
    return problem;
}

const struct problem *disk_write(const void *ctx, const char *path, struct bytes contents,
                                 mode_t mode)
{
    char *draft = CONCAT(ctx, path, ".XXXXXX");
    int fd = mkostemp(draft, O_CLOEXEC);

    if (fd < 0)
        return problem_from_errno(ctx, "write", path);

    FILE *file = must(fdopen(fd, "w"));
    bool written =
        fchmod(fd, mode) == 0 && fwrite(contents.data, 1, contents.length, file) == contents.length;

    if (fclose(file) == 0 && written && rename(draft, path) == 0)
        return NULL;

    const struct problem *problem = problem_from_errno(ctx, "write", path);

    unlink(draft);
    return problem;
}

static bool make_one_folder(const char *path, mode_t mode)
{
    return mkdir(path, mode) == 0 ? chmod(path, mode) == 0 : errno == EEXIST;
}

const struct problem *disk_make_folder(const void *ctx, const char *path, mode_t mode)
{
    if (make_one_folder(path, mode))
        return NULL;
    if (errno == ENOENT && *path) {
        TRY(disk_make_folder(ctx, disk_parent(ctx, path), 0755));
        if (make_one_folder(path, mode))
            return NULL;
    }
    return problem_from_errno(ctx, "make the folder", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void disk_remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *disk_absolute(const void *ctx, const char *folder, const char *path)
{
    if (*path == '/')
        return path;
    if (folder)
        return CONCAT(ctx, folder, "/", path);

    char *working = getcwd(NULL, 0);
    const char *absolute = CONCAT(ctx, working ? working : ".", "/", path);

    free(working);
    return absolute;
}

const char *disk_parent(const void *ctx, const char *path)
{
    return dirname(text_copy(ctx, path, strlen(path)));
}
