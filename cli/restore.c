#include "core/operate/restore.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/user.h"

static const struct problem *open_backup(const void *ctx, const char *path, struct restore *restore)
{
    bool piped = text_equal(path, "-");

    restore->name = piped ? "standard input" : path;
    restore->fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (restore->fd < 0)
        return problem_from_errno(ctx, "read", path);
    if (restore_has_log(ctx, path))
        return problem_new(ctx, PROBLEM_INVALID, "store_damaged",
                           "%s is not whole: its latest writes are in the -wal file beside it. If "
                           "no program uses it, run `sqlite3 FILE 'PRAGMA wal_checkpoint'` first.",
                           path);
    return NULL;
}

static void describe(const void *ctx, const struct restore *restore)
{
    printf("Restored %s. Keys revoked since the backup: %" PRId64 ". Links ended: %" PRId64 ".\n",
           text_printable(ctx, restore->name), restore->carried.keys_revoked,
           restore->carried.links_ended);
    if (restore->set_aside)
        printf("The store that was here is now %s. Delete it once you are sure.\n",
               text_printable(ctx, restore->set_aside));
    if (restore->unread)
        printf("Not all of that could be read. %s\n", text_printable(ctx, restore->unread));
    puts("A key whose revocation was not on record here works again: check `saferoom key list`.");
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct restore restore = {.keep_links = options->keep_links};
    const struct config *config;

    if (options->arguments.count != 1)
        return USAGE(ctx, "Say `saferoom restore FILE`.");
    TRY(command_load_config(ctx, options, &config));
    TRY(open_backup(ctx, options->arguments.items[0], &restore));
    TRY(user_make_data_folder(ctx, config));
    TRY(user_leave_root(ctx, config));
    TRY(restore_run(ctx, config, &restore));
    if (options->json)
        print_json(ctx, restore_to_json(ctx, &restore));
    else
        describe(ctx, &restore);
    return NULL;
}

const struct command command_restore = {
    "restore",
    "Put a backup in the place of the store",
    "Usage: saferoom restore FILE [--keep-links] [--json]\n\n"
    "Stop Saferoom first, as with `saferoom disable`. FILE may be - for a pipe.\n"
    "A file that is damaged, foreign or from a newer release is refused, and nothing changes.\n"
    "The store that was there is kept beside the new one, which takes over its audit trail and\n"
    "its revocations. Links, viewer tokens and sign-ins go on only if it still had them.\n\n"
    "  --keep-links   keep all the backup's links and viewer tokens, as on a new server\n"
    "  --json         print {path, set_aside, unread, keys_revoked, links_ended}\n"
    "  --config FILE  by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config keep-links json",
    run,
};
