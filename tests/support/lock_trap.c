/* Preloaded into a worker, to stop it at an exact point. Every write transaction takes the store's
 * lock and gives it back, so each flock() of the thread that takes steps is just before a write, or
 * just after its commit. After flock() number $TRAP_AT_LOCK, the worker is killed, or if $TRAP_FATE
 * is "hang", that thread never goes on. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int fd, int operation)
{
    static long calls;
    const char *point = getenv("TRAP_AT_LOCK");
    const char *fate = getenv("TRAP_FATE");
    int result = (int)syscall(SYS_flock, fd, operation);
    char thread[16] = "";

    prctl(PR_GET_NAME, thread);
    if (!point || !fate || strcmp(thread, "steps") != 0 || ++calls != strtol(point, NULL, 10))
        return result;
    if (strcmp(fate, "hang") != 0)
        kill(getpid(), SIGKILL);
    for (;;)
        pause();
}
