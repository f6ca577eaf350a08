#include <stdio.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/draft.h"
#include "core/audit.h"
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/operate/durable.h"
#include "core/paths.h"
#include "sql/snapshot.h"

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static const struct problem *choose_target(const void *ctx, const struct options *options,
                                           const char **target)
{
    const char *given = disk_absolute(ctx, NULL, options->arguments.items[0]);
    const char *slash = text_ends_with(given, "/") ? "" : "/";
    const struct config *config;
    struct stat status;

    TRY(command_load_config(ctx, options, &config));
    *target = given;
    if (!*slash || (stat(given, &status) == 0 && S_ISDIR(status.st_mode)))
        *target = CONCAT(ctx, given, slash, durable_name(ctx, "saferoom", clock_now()));
    if (is_same_file(disk_parent(ctx, *target), config->data_dir) &&
        (options->force || text_starts_with(path_base_name(*target), "saferoom.db")))
        return USAGE(ctx, "%s could be one of the store's own files. Name another folder.",
                     *target);
    return NULL;
}

/* Root opens the file, and has become the server's user before it opens the store. */
static const struct problem *write_copy(const void *ctx, const struct options *options,
                                        struct draft *draft, struct scope **scope, int64_t *size)
{
    struct snapshot *snapshot;

    TRY(snapshot_open(draft, draft->path, "the copy", &snapshot));
    TRY(command_open(ctx, options, scope));
    TRY(snapshot_take(*scope, snapshot, size));
    TRY(snapshot_seal(ctx, snapshot));
    talloc_free(snapshot);
    return draft_publish(draft);
}

static const struct problem *record(struct scope *scope, const struct json *details)
{
    TRY(store_begin(scope));
    audit_record(scope, &(struct audit_act){.action = AUDIT_STORE_BACKED_UP, .details = details});
    return store_end(scope, NULL);
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct json *json = json_object(ctx);
    struct scope *scope = NULL;
    struct draft *draft;
    const char *target;
    int64_t size = 0;

    if (options->arguments.count != 1 || text_equal(options->arguments.items[0], "-"))
        return USAGE(ctx, "Say `saferoom backup FILE`, or name a folder.");
    TRY(choose_target(ctx, options, &target));
    TRY(draft_start(ctx, target, options->force, &draft));
    TRY(write_copy(ctx, options, draft, &scope, &size));
    JSON_SET(json, "path", target);
    JSON_SET(json, "bytes", size);
    if (options->json)
        print_json(ctx, json);
    else
        puts(text_printable(ctx, target));
    return record(scope, json);
}

const struct command command_backup = {
    "backup",
    "Copy the whole store to one file, while it runs",
    "Usage: saferoom backup FILE|FOLDER [--force] [--json]\n\n"
    "Copies the store as of one moment, checks the copy, and only then gives it its name.\n"
    "In a folder, it is named for the time. Prints that name. Only you can read the file.\n"
    "The settings and the model's key are not in it.\n\n"
    "  --force        replace FILE if it exists\n"
    "  --json         print {path, bytes}\n"
    "  --config FILE  by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config force json",
    run,
};
