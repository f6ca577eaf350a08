#include "cli/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/operate/durable.h"

/* NFS has hard links and no RENAME_NOREPLACE, and FAT the reverse. */
static bool rename_draft(const struct draft *draft)
{
    if (renameat2(AT_FDCWD, draft->path, AT_FDCWD, draft->target,
                  draft->replace ? 0 : RENAME_NOREPLACE) == 0)
        return true;
    return errno == EINVAL && link(draft->path, draft->target) == 0 && unlink(draft->path) == 0;
}

/* Exits with the errno of what failed. */
static _Noreturn void keep(const struct draft *draft, int orders)
{
    sigset_t all;
    char order;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);

    bool published = read(orders, &order, 1) == 1 && rename_draft(draft) &&
                     durable_sync(disk_parent(draft, draft->target));
    int error = published ? 0 : errno;

    unlink(draft->path);
    _exit(error);
}

static int dismiss_keeper(struct draft *draft)
{
    int status = 0;

    close(draft->orders);
    waitpid(draft->keeper, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

static int discard(struct draft *draft)
{
    dismiss_keeper(draft);
    return 0;
}

static const struct problem *check_target(const void *ctx, const char *target, bool replace)
{
    struct stat status;

    if (lstat(target, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode))
        return problem_new(ctx, PROBLEM_CONFLICT, "file_exists",
                           "%s exists, and is not a plain file. Name another.", target);
    return replace ? NULL
                   : problem_new(ctx, PROBLEM_CONFLICT, "file_exists",
                                 "%s exists. Name another file, or give --force to replace it.",
                                 target);
}

static const struct problem *start_keeper(struct draft *draft)
{
    int orders[2];

    if (pipe2(orders, O_CLOEXEC) != 0 || (draft->keeper = fork()) < 0) {
        const struct problem *problem = problem_from_errno(draft, "write", draft->target);

        unlink(draft->path);
        return problem;
    }
    close(orders[draft->keeper ? 0 : 1]);
    if (!draft->keeper)
        keep(draft, orders[0]);
    draft->orders = orders[1];
    talloc_set_destructor(draft, discard);
    return NULL;
}

const struct problem *draft_start(const void *ctx, const char *target, bool replace,
                                  struct draft **draft)
{
    TRY(check_target(ctx, target, replace));
    *draft = NEW(ctx, struct draft);

    char *path = CONCAT(*draft, target, ".partial-XXXXXX");
    int fd = mkostemp(path, O_CLOEXEC);

    if (fd < 0)
        return problem_from_errno(ctx, "write", target);
    close(fd);
    **draft = (struct draft){.path = path, .target = target, .replace = replace};
    return start_keeper(*draft);
}

const struct problem *draft_publish(struct draft *draft)
{
    if (write(draft->orders, "", 1) == 1) {
        talloc_set_destructor(draft, NULL);
        errno = dismiss_keeper(draft);
    }
    return errno ? problem_from_errno(draft, "write", draft->target) : NULL;
}
