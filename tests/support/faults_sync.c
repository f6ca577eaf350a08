/* Preloaded into every process, to show what a power cut would leave. Each sync of the store or its
 * log also copies that file to NAME.synced. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_beside(const char *path, const char *suffix, int flags, char *name)
{
    if (snprintf(name, PATH_MAX, "%s%s", path, suffix) >= PATH_MAX)
        abort();
    return open(name, flags | O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
}

/* Reads through `fd`, because closing another descriptor of the file would drop SQLite's locks. */
static void keep_copy(int fd, const char *path)
{
    char name[PATH_MAX];
    char draft[PATH_MAX];
    int turn = open_beside(path, ".turn", 0, name);
    off_t offset = 0;

    flock(turn, LOCK_EX);

    int copy = open_beside(path, ".draft", O_TRUNC, draft);
    ssize_t count;

    while ((count = sendfile(copy, fd, &offset, INT_MAX)) > 0)
        continue;
    if (count < 0 || snprintf(name, PATH_MAX, "%s.synced", path) >= PATH_MAX ||
        rename(draft, name) != 0)
        abort();
    close(copy);
    close(turn);
}

int fsync(int fd)
{
    char link[32];
    char path[PATH_MAX] = "";

    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);

    const char *name = readlink(link, path, sizeof(path) - 1) > 0 ? strrchr(path, '/') : NULL;

    if (name && (strcmp(name, "/saferoom.db") == 0 || strcmp(name, "/saferoom.db-wal") == 0))
        keep_copy(fd, path);
    return (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}
