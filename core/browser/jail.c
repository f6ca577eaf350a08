#include "core/browser/jail.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/browser/descriptors.h"

#define BUBBLEWRAP "/usr/bin/bwrap"

enum {
    PROXY_PORT = 1080,
    DEVTOOLS_IN = 3,
    DEVTOOLS_OUT = 4,
    NICENESS = 5
};

/* The network namespace is ours, made below, so that its one socket exists before the browser. */
static const char walls[] =
    "--unshare-all --share-net --die-with-parent --new-session --cap-drop ALL --clearenv "
    "--setenv HOME /tmp --setenv LANG C.UTF-8 --ro-bind /usr /usr "
    "--ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 --ro-bind-try /bin /bin "
    "--ro-bind-try /etc/ld.so.cache /etc/ld.so.cache --ro-bind-try /etc/fonts /etc/fonts "
    "--ro-bind-try /etc/chromium/policies /etc/chromium/policies "
    "--ro-bind-try /var/cache/fontconfig /var/cache/fontconfig --proc /proc --dev /dev "
    "--size 268435456 --tmpfs /tmp --chdir /tmp";

/* Without --no-sandbox, Chromium refuses to start unless its own sandbox works. The features
 * named WebUI draw a toolbar that nobody sees, in a process that costs more than all the rest. */
static const char browser_flags[] =
    "--headless --remote-debugging-pipe --no-startup-window --user-data-dir=/tmp/profile "
    "--proxy-server=socks5://127.0.0.1:1080 --proxy-bypass-list=<-loopback> --disable-quic "
    "--disable-gpu --enable-unsafe-swiftshader --disable-dev-shm-usage --no-first-run "
    "--disable-background-networking --disable-component-update --disable-sync "
    "--disable-extensions "
    "--disable-crash-reporter --mute-audio --hide-scrollbars --password-store=basic "
    "--disable-features=MediaRouter,OptimizationHints,Translate,WebUIOmniboxPopup,"
    "WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI";

static _Noreturn void give_up(const char *step)
{
    dprintf(STDERR_FILENO, "saferoom: it cannot be confined: %s: %s\n", step, strerror(errno));
    _exit(EXIT_FAILURE);
}

static bool write_setting(const char *path, const char *value)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);

    return fd >= 0 && write(fd, value, strlen(value)) > 0 && close(fd) == 0;
}

static int make_network(const void *ctx)
{
    const char *user = text_format(ctx, "%u %u 1", geteuid(), geteuid());
    const char *group = text_format(ctx, "%u %u 1", getegid(), getegid());
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(PROXY_PORT), .sin_addr = {htonl(INADDR_LOOPBACK)}};

    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0 || !write_setting("/proc/self/uid_map", user) ||
        !write_setting("/proc/self/setgroups", "deny") ||
        !write_setting("/proc/self/gid_map", group))
        give_up("this system does not allow user namespaces");

    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (listener < 0 || ioctl(listener, SIOCSIFFLAGS, &loopback) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof(address)) != 0 ||
        listen(listener, SOMAXCONN) != 0)
        give_up("no private network");
    return listener;
}

static void add_words(const void *ctx, struct texts *words, const char *text)
{
    struct texts more = text_split(ctx, text, " ");

    for (size_t i = 0; i < more.count; i++)
        APPEND(ctx, words->items, words->count, more.items[i]);
}

static struct texts command_line(const void *ctx, const struct config *config)
{
    const char *home = disk_parent(ctx, config->browser_program);
    const char *own[] = {
        "--ro-bind", home, home, "--remount-ro", "/", "--", config->browser_program};
    struct texts words = {0};

    add_words(ctx, &words, BUBBLEWRAP);
    add_words(ctx, &words, walls);
    for (size_t i = 0; i < COUNT(own); i++)
        APPEND(ctx, words.items, words.count, own[i]);
    add_words(ctx, &words, browser_flags);
    APPEND(ctx, words.items, words.count, NULL);
    return words;
}

/* The browser sees /usr and its own folder whole. */
static void check_nothing_shows(const void *ctx, const struct config *config)
{
    const char *shown[] = {"/usr/", CONCAT(ctx, disk_parent(ctx, config->browser_program), "/")};
    const char *private[] = {config->data_dir, config->model_key_file};

    errno = EPERM;
    if (geteuid() == 0)
        give_up("it never runs as root");
    for (size_t i = 0; i < COUNT(private); i++)
        for (size_t k = 0; k < COUNT(shown); k++)
            if (text_starts_with(private[i], shown[k]) || text_equal(shown[k], "//"))
                give_up(CONCAT(ctx, "it would see the store or the model key, under ", shown[k]));
}

static _Noreturn void become_browser(const struct config *config, int devtools, int parent)
{
    void *ctx = must(talloc_new(NULL));

    check_nothing_shows(ctx, config);
    if (access(config->browser_program, X_OK) != 0) {
        dprintf(STDERR_FILENO, "saferoom: browser.program cannot be run (%s). Install chromium.\n",
                strerror(errno));
        _exit(EXIT_FAILURE);
    }

    int listener = make_network(ctx);
    int pipe = fcntl(devtools, F_DUPFD_CLOEXEC, DEVTOOLS_OUT + 1);

    if (!descriptors_send(parent, &listener, 1) || dup2(pipe, DEVTOOLS_IN) < 0 ||
        dup2(pipe, DEVTOOLS_OUT) < 0)
        give_up("no pipe");
    /* The web server comes first, for the processor and for memory. */
    setpriority(PRIO_PROCESS, 0, NICENESS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    write_setting("/proc/self/oom_score_adj", "1000");
    execve(BUBBLEWRAP, (char *const *)command_line(ctx, config).items, (char *const[]){NULL});
    give_up("install bubblewrap");
}

pid_t jail_start(const struct config *config, int devtools, int *proxy_listener)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return -1;

    pid_t pid = fork();

    if (pid == 0)
        become_browser(config, devtools, pair[1]);
    close(pair[1]);

    bool started = pid > 0 && descriptors_receive(pair[0], proxy_listener, 1);

    close(pair[0]);
    return started ? pid : -1;
}

static int64_t own_memory(const void *ctx, pid_t pid)
{
    struct bytes status;
    int64_t kibibytes = 0;

    if (disk_read(ctx, text_format(ctx, "/proc/%d/status", pid), &status))
        return 0;
    for (const char *const *field = (const char *[]){"RssAnon:", "RssShmem:", "VmSwap:", NULL};
         *field; field++) {
        const char *at = strstr(status.data, CONCAT(ctx, "\n", *field));

        kibibytes += at ? strtoll(at + 1 + strlen(*field), NULL, 10) : 0;
    }
    return kibibytes * 1024;
}

int64_t jail_memory(pid_t root)
{
    void *ctx = must(talloc_new(NULL));
    int64_t total = own_memory(ctx, root);
    glob_t lists = {0};

    glob(text_format(ctx, "/proc/%d/task/*/children", root), GLOB_NOSORT, NULL, &lists);
    for (size_t i = 0; i < lists.gl_pathc; i++) {
        struct bytes list;

        if (disk_read(ctx, lists.gl_pathv[i], &list))
            continue;

        struct texts children = text_split(ctx, list.data, " ");

        for (size_t k = 0; k < children.count; k++)
            total += jail_memory((pid_t)strtol(children.items[k], NULL, 10));
    }
    globfree(&lists);
    talloc_free(ctx);
    return total;
}
