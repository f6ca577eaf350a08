#include "core/operate/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/memory.h"

/* Debian 12's header stops at version 2, so the later rights are spelt out. */
#define RIGHT_TRUNCATE (UINT64_C(1) << 14)
#define RIGHT_DEVICE_CONTROL (UINT64_C(1) << 15)
#define SCOPE_SIGNALS (UINT64_C(1) << 1)

#define TO_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define TO_WRITE                                                                                   \
    (TO_READ | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |                     \
     LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |  \
     LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_REFER | RIGHT_TRUNCATE)

struct ruleset_attributes {
    uint64_t files;
    uint64_t network;
    uint64_t scopes;
};

/* What our libraries open as they go. Any of them may be absent. */
static const char *const system_paths[] = {
    "/usr/lib", /* iconv's modules */
    "/usr/lib64",
    "/usr/share/zoneinfo",
    "/etc/localtime",
    "/dev/urandom", /* SQLite */
    "/proc/sys/kernel/random/boot_id",
#ifdef __SANITIZE_ADDRESS__
    "/proc", /* the sanitizers report from it, and from the program itself */
    "/proc/self/exe",
#endif
};

/* Landlock covers only TCP, and only from Linux 6.7, so seccomp keeps out the network. The socket
 * that requests come from is already open. io_uring could make another without these calls. */
static const int refused_calls[] = {
    SCMP_SYS(socket), SCMP_SYS(socketpair), SCMP_SYS(connect),
    SCMP_SYS(execve), SCMP_SYS(execveat),   SCMP_SYS(io_uring_setup),
};

/* Version 1 would forbid moving or linking a file between two folders, so it counts as none. */
static int64_t landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

    return version >= 2 ? version : 0;
}

static struct ruleset_attributes all_known_to(int64_t version)
{
    return (struct ruleset_attributes){
        .files = (RIGHT_TRUNCATE - 1) | (version >= 3 ? RIGHT_TRUNCATE : 0) |
                 (version >= 5 ? RIGHT_DEVICE_CONTROL : 0),
        .scopes = version >= 6 ? SCOPE_SIGNALS : 0,
    };
}

static bool allow(int ruleset, const char *path, uint64_t rights)
{
    struct landlock_path_beneath_attr rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    struct stat status = {0};

    if (rule.parent_fd < 0)
        return false;
    if (fstat(rule.parent_fd, &status) == 0 && !S_ISDIR(status.st_mode))
        rule.allowed_access &= LANDLOCK_ACCESS_FS_READ_FILE;

    long failed = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);

    close(rule.parent_fd);
    return !failed;
}

static const struct problem *enforce(const void *ctx, int ruleset, const struct config *config,
                                     const char *writable, uint64_t known)
{
    for (size_t i = 0; i < COUNT(system_paths); i++)
        allow(ruleset, system_paths[i], TO_READ);
    if (!allow(ruleset, config->data_dir, TO_READ))
        return problem_from_errno(ctx, "open the store in", config->data_dir);
    if (!allow(ruleset, writable, TO_WRITE & known))
        return problem_from_errno(ctx, "open", writable);
    if (syscall(SYS_landlock_restrict_self, ruleset, 0) != 0)
        return problem_from_errno(ctx, "enforce", "Landlock's rules");
    return NULL;
}

static const struct problem *limit_files(const void *ctx, const struct config *config,
                                         const char *writable, int64_t version)
{
    struct ruleset_attributes known = all_known_to(version);
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &known, sizeof(known), 0);

    if (ruleset < 0)
        return problem_from_errno(ctx, "make", "Landlock's rules");

    const struct problem *problem = enforce(ctx, ruleset, config, writable, known.files);

    close(ruleset);
    return problem;
}

static const struct problem *limit_calls(const void *ctx)
{
    scmp_filter_ctx filter = must(seccomp_init(SCMP_ACT_ALLOW));
    int error = 0;

    for (size_t i = 0; !error && i < COUNT(refused_calls); i++)
        error = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), refused_calls[i], 0);
    if (!error)
        error = seccomp_load(filter);
    seccomp_release(filter);
    errno = -error;
    return error ? problem_from_errno(ctx, "load", "the filter of system calls") : NULL;
}

const struct problem *confine(const void *ctx, const struct config *config, const char *writable,
                              int64_t *landlock)
{
    *landlock = landlock_version();
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    TRY(limit_calls(ctx));
    return *landlock ? limit_files(ctx, config, writable, *landlock) : NULL;
}
