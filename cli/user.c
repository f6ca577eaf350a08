#include "cli/user.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/operate/install.h"

const char *own_program(const void *ctx)
{
    char *path = realpath("/proc/self/exe", NULL);
    const char *copy = CONCAT(ctx, path ? path : "saferoom");

    free(path);
    return copy;
}

static const struct problem *find_user(const void *ctx, const char *setting, const char *name,
                                       const struct passwd **user)
{
    *user = getpwnam(name);
    if (!*user && text_starts_with(name, OWN_USER))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                           "There is no user %s, which %s names. After `make install`, run "
                           "`systemd-sysusers`.",
                           name, setting);
    if (!*user || (*user)->pw_uid == 0)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                           "%s must name an existing user other than root, not \"%s\".", setting,
                           name);
    return NULL;
}

/* Neither ours, nor as empty as a new disk. */
static bool is_in_other_use(const void *ctx, const char *path)
{
    if (access(CONCAT(ctx, path, "/" INSTALL_MARK), F_OK) == 0 ||
        access(CONCAT(ctx, path, "/saferoom.db"), F_OK) == 0)
        return false;

    DIR *folder = opendir(path);
    bool found = false;

    if (!folder)
        return false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));)
        found = fnmatch("@(.|..|lost+found|saferoom*)", entry->d_name, FNM_EXTMATCH);
    closedir(folder);
    return found;
}

static const struct problem *hand_over(const void *ctx, const char *path, uid_t user, gid_t group,
                                       mode_t mode)
{
    if (chown(path, user, group) != 0 || chmod(path, mode) != 0)
        return problem_from_errno(ctx, "hand over", path);
    return NULL;
}

const struct problem *user_make_data_folder(const void *ctx, const struct config *config)
{
    const char *folder = config->data_dir;
    const struct passwd *user = &(struct passwd){.pw_uid = (uid_t)-1, .pw_gid = (gid_t)-1};

    if (is_in_other_use(ctx, folder))
        return problem_new(ctx, PROBLEM_CONFLICT, "invalid_setting",
                           "%s holds other files, and no store. The store needs a private folder: "
                           "set data_dir to a new or empty one.",
                           folder);
    if (geteuid() == 0)
        TRY(find_user(ctx, "server.user", config->server_user, &user));
    TRY(disk_make_folder(ctx, folder, 0700));
    return hand_over(ctx, folder, user->pw_uid, user->pw_gid,
                     install_has_own_users(config) ? 0751 : 0700);
}

const struct problem *user_protect_config(const void *ctx, const struct config *config)
{
    const struct passwd *user;

    if (geteuid() != 0)
        return NULL;
    TRY(find_user(ctx, "server.user", config->server_user, &user));
    return hand_over(ctx, config->path, 0, user->pw_gid, 0640);
}

static bool can_reach(const char *path)
{
    return faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0 || errno != EACCES;
}

/* Drops every capability, but for one that opens closed folders if `keep_way_in`. */
static bool settle_capabilities(bool keep_way_in)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    if (syscall(SYS_capget, &header, sets) != 0)
        return false;

    /* Containers usually grant only the second, broader one. */
    int way_in = sets[0].permitted & CAP_TO_MASK(CAP_DAC_READ_SEARCH) ? CAP_DAC_READ_SEARCH
                                                                      : CAP_DAC_OVERRIDE;
    uint32_t kept = keep_way_in ? CAP_TO_MASK(way_in) : 0;

    sets[0] = (struct __user_cap_data_struct){kept, kept, kept};
    sets[1] = (struct __user_cap_data_struct){0};
    return syscall(SYS_capset, &header, sets) == 0 &&
           (!keep_way_in || prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, way_in, 0, 0) == 0);
}

/* Keeps root's capabilities within reach, for settle_capabilities() to choose from. */
static const struct problem *become(const void *ctx, const char *setting, const char *name)
{
    const struct passwd *user;

    TRY(find_user(ctx, setting, name, &user));
    if (prctl(PR_SET_KEEPCAPS, 1) != 0 || setgroups(0, NULL) != 0 || setgid(user->pw_gid) != 0 ||
        setuid(user->pw_uid) != 0)
        return problem_from_errno(ctx, "become", name);
    return NULL;
}

const struct problem *user_leave_root(const void *ctx, const struct config *config)
{
    umask(INSTALL_UMASK);
    if (geteuid() != 0)
        return NULL;

    const char *program = own_program(ctx);

    TRY(become(ctx, "server.user", config->server_user));
    if (!settle_capabilities(!can_reach(program) || !can_reach(config->path) ||
                             !can_reach(config->data_dir)))
        return problem_from_errno(ctx, "become", config->server_user);
    return NULL;
}

const struct problem *user_give_up_rights(const void *ctx, const char *setting, const char *user)
{
    if (geteuid() == 0)
        TRY(become(ctx, setting, user));
    return settle_capabilities(false) ? NULL : problem_from_errno(ctx, "become", user);
}
