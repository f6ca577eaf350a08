#include "core/browser/launcher.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/browser/descriptors.h"
#include "core/browser/gate.h"
#include "core/browser/jail.h"

enum {
    WEIGH_EVERY_MS = 200
};

static bool is_too_heavy(const struct config *config, pid_t browser)
{
    if (jail_memory(browser) <= config->browser_memory)
        return false;
    dprintf(STDERR_FILENO, "saferoom: the page took more than %s of memory (browser.memory).\n",
            text_of_size(config, config->browser_memory));
    return true;
}

static _Noreturn void keep(const struct config *config, int devtools, int complaints)
{
    int listener = -1;

    signal(SIGCHLD, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    dup2(complaints, STDOUT_FILENO);
    dup2(complaints, STDERR_FILENO);

    pid_t browser = jail_start(config, devtools, &listener);
    struct pollfd watched[] = {{devtools, POLLRDHUP, 0}, {listener, POLLIN, 0}};

    for (int64_t weigh_at = 0; browser > 0 && waitpid(browser, NULL, WNOHANG) == 0;) {
        poll(watched, COUNT(watched), WEIGH_EVERY_MS);

        int client = watched[1].revents ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
        bool weighing = clock_steady() >= weigh_at;

        if (client >= 0)
            gate_admit(config, client);
        if (weighing)
            weigh_at = clock_steady() + WEIGH_EVERY_MS;
        /* The jail's first process dies with bubblewrap, and all the others with that. */
        if (watched[0].revents || (weighing && is_too_heavy(config, browser)))
            kill(browser, SIGKILL);
    }
    /* The jail has a session of its own, so whoever waits for the worker's group waits through us.
     */
    while (wait(NULL) > 0)
        continue;
    _exit(EXIT_SUCCESS);
}

void launcher_run(const struct config *config, int orders)
{
    int nothing = open("/dev/null", O_RDONLY);

    dup2(nothing, STDIN_FILENO);
    dup2(orders, STDERR_FILENO + 1);
    orders = STDERR_FILENO + 1;
    closefrom(orders + 1);
    /* A change of user took this away, and a process needs it to write its own uid_map. */
    prctl(PR_SET_DUMPABLE, 1);
    signal(SIGCHLD, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    /* Ctrl-C and systemd signal us along with the worker. We end when it does. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    for (int fds[2]; descriptors_receive(orders, fds, COUNT(fds));) {
        if (fork() == 0) {
            close(orders);
            keep(config, fds[0], fds[1]);
        }
        close(fds[0]);
        close(fds[1]);
    }
    _exit(EXIT_SUCCESS);
}

bool launcher_order(int orders, int *devtools, int *complaints)
{
    int pair[2];
    int log[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return false;

    /* It never blocks, so a browser that is not listened to loses its words and carries on. */
    bool piped = pipe2(log, O_CLOEXEC | O_NONBLOCK) == 0;
    bool sent = piped && descriptors_send(orders, (int[]){pair[1], log[1]}, 2);

    close(pair[1]);
    if (piped)
        close(log[1]);
    if (piped && !sent)
        close(log[0]);
    if (!sent)
        close(pair[0]);
    *devtools = sent ? pair[0] : -1;
    *complaints = sent ? log[0] : -1;
    return sent;
}
