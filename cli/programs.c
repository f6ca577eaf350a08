#include "cli/programs.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/user.h"
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/text.h"

enum {
    STOP_POLL_MS = 10,
    EXIT_CANNOT_RUN = 127
};

const char *programs_folder(const void *ctx)
{
    const char *beside = disk_parent(ctx, own_program(ctx));
    const char *built = CONCAT(ctx, beside, "/saferoom-api.fcgi");

    return faccessat(AT_FDCWD, built, F_OK, AT_EACCESS) == 0 ? beside : PROGRAMS_DIR;
}

const char *program_find(const void *ctx, const char *name)
{
    const char *path = getenv("PATH");
    struct texts folders = text_split(ctx, CONCAT(ctx, path ? path : "", ":/usr/sbin"), ":");

    for (size_t i = 0; i < folders.count; i++) {
        const char *program = CONCAT(ctx, folders.items[i], "/", name);

        if (access(program, X_OK) == 0)
            return program;
    }
    return NULL;
}

const struct problem *program_start(const void *ctx, const char *const *argv,
                                    const char *const *environment, pid_t *pid)
{
    sigset_t none;

    *pid = fork();
    if (*pid < 0) {
        *pid = 0;
        return problem_from_errno(ctx, "start", argv[0]);
    }
    if (*pid > 0)
        return NULL;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* Apache stops by signalling its whole group, which must not be ours. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execve(argv[0], (char *const *)argv, environment ? (char *const *)environment : environ);
    problem_log(problem_from_errno(ctx, "run", argv[0]));
    _exit(EXIT_CANNOT_RUN);
}

/* Reaps those of the group that have ended. Once none is left, its id could pass to another. */
static bool group_lives(pid_t group)
{
    pid_t ended;

    while ((ended = waitpid(-group, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

void program_stop(pid_t pid, int64_t grace_ms)
{
    int64_t give_up_at = clock_steady() + grace_ms;

    if (!pid)
        return;
    kill(pid, SIGTERM);
    while (group_lives(pid)) {
        if (clock_steady() >= give_up_at)
            kill(-pid, SIGKILL);
        clock_sleep(STOP_POLL_MS);
    }
}
