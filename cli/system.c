#include "cli/system.h"

#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/programs.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/operate/install.h"
#include "core/operate/service.h"
#include "core/operate/vhosts.h"

#define PROGRAM_SOCKETS "saferoom-api.socket saferoom-preview.socket"
#define PROGRAM_SERVICES "saferoom-api.service saferoom-preview.service"
#define PROGRAM_UNITS PROGRAM_SOCKETS " " PROGRAM_SERVICES

const struct problem *system_run(const void *ctx, const char *command)
{
    /* NOLINTNEXTLINE(cert-env33-c): the commands are our own, and hold no setting. */
    FILE *pipe = popen(CONCAT(ctx, "PATH=$PATH:/usr/sbin; exec 2>&1; ", command), "re");
    struct bytes said;

    if (!pipe)
        return problem_from_errno(ctx, "run", command);

    const struct problem *unread = disk_read_from(ctx, fileno(pipe), command, &said);

    if (pclose(pipe) == 0)
        return unread;
    return problem_new(ctx, PROBLEM_UNAVAILABLE, "command_failed", "`%s` failed: %s", command,
                       texts_join(ctx, text_split(ctx, said.data, "\n"), " "));
}

static const struct problem *give(const void *ctx, const char *path, uid_t user, gid_t group)
{
    return lchown(path, user, group) == 0 ? NULL : problem_from_errno(ctx, "hand over", path);
}

/* suexec passes on no setting from the environment. That is as well, since any script of the web
 * server's user can call it. */
static const struct problem *write_starter(const void *ctx, const struct config *config,
                                           const char *name, const char *user_name)
{
    const char *folder = CONCAT(ctx, VHOSTS_FOLDER "/", name);
    const char *path = CONCAT(ctx, folder, "/start");
    const char *script = text_format(ctx,
                                     "#!/bin/sh\n"
                                     "# Written by `saferoom enable`, for suexec.\n"
                                     "export SAFEROOM_SERVER=apache SAFEROOM_CONFIG=\"%s\"\n"
                                     "exec \"%s/saferoom-%s.fcgi\"\n",
                                     config->path, programs_folder(ctx), name);
    const struct passwd *user = getpwnam(user_name);

    if (!user)
        return problem_new(ctx, PROBLEM_NOT_FOUND, "user_missing",
                           "There is no user %s. Run `systemd-sysusers`.", user_name);
    TRY(disk_make_folder(ctx, folder, 0555));
    TRY(give(ctx, folder, 0, 0));
    TRY(disk_write(ctx, path, bytes_of(script), 0500));
    TRY(give(ctx, path, user->pw_uid, user->pw_gid));
    return give(ctx, folder, user->pw_uid, user->pw_gid);
}

const struct problem *system_write_starters(const void *ctx, const struct config *config)
{
    struct stat status;

    TRY(disk_make_folder(ctx, VHOSTS_FOLDER, 0755));
    if (lstat(VHOSTS_FOLDER, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != 0)
        return problem_new(ctx, PROBLEM_CONFLICT, "folder_taken",
                           VHOSTS_FOLDER " is not a folder of root's. Move it away.");
    TRY(write_starter(ctx, config, "api", OWN_USER));
    return write_starter(ctx, config, "preview", OWN_PREVIEW_USER);
}

static const char *drop_in_path(const void *ctx, enum service service)
{
    return CONCAT(ctx, "/etc/systemd/system/saferoom-", service_name(service),
                  ".service.d/paths.conf");
}

static const char *without_specifiers(const void *ctx, const char *path)
{
    struct buffer escaped = {.ctx = ctx};

    for (; *path; path++)
        buffer_add(&escaped, *path == '%' ? "%%" : path, *path == '%' ? 2 : 1);
    return buffer_text(&escaped);
}

static const struct problem *write_drop_in(const void *ctx, const struct config *config,
                                           enum service service)
{
    const char *path = drop_in_path(ctx, service);
    const char *folder = without_specifiers(ctx, service_folder(ctx, config, service));
    const char *text = text_format(ctx,
                                   "# Written by `saferoom enable`.\n"
                                   "[Unit]\n"
                                   "RequiresMountsFor=\"%s\"\n\n"
                                   "[Service]\n"
                                   "Environment=\"SAFEROOM_CONFIG=%s\"\n"
                                   "ReadWritePaths=\"%s\"\n",
                                   folder, without_specifiers(ctx, config->path), folder);

    TRY(disk_make_folder(ctx, disk_parent(ctx, path), 0755));
    return disk_write(ctx, path, bytes_of(text), 0644);
}

const struct problem *system_start_units(const void *ctx, const struct config *config,
                                         bool with_programs)
{
    for (enum service service = 0; service < SERVICE_COUNT; service++)
        TRY(write_drop_in(ctx, config, service));
    TRY(system_run(ctx, with_programs ? "systemctl --no-reload enable " PROGRAM_UNITS
                                      : "systemctl --no-reload disable --now " PROGRAM_UNITS));
    TRY(system_run(ctx, "systemctl enable saferoom-worker"));
    /* The sockets stay open, so a request that comes meanwhile only waits. */
    return system_run(ctx, with_programs ? "systemctl restart saferoom-worker " PROGRAM_SERVICES
                                         : "systemctl restart saferoom-worker");
}

const struct problem *system_withdraw(const void *ctx)
{
    for (enum service service = 0; service < SERVICE_COUNT; service++) {
        const char *path = drop_in_path(ctx, service);

        unlink(path);
        rmdir(disk_parent(ctx, path));
    }
    disk_remove_tree(VHOSTS_FOLDER);
    return system_run(ctx, "systemctl disable --now saferoom-worker " PROGRAM_UNITS);
}
