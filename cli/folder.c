#include "cli/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/crypto.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/paths.h"
#include "core/preview/revs.h"
#include "core/preview/secrets.h"

/* Far above the usual limits of a server, which it applies itself. These only end quickly a mistake
 * such as serving a home folder. */
enum {
    MOST_ENTRIES = 50000,
    LARGEST_FILE = 256 << 20,
};

enum {
    WATCHED = IN_CLOSE_WRITE | IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF |
              IN_MOVE_SELF | IN_ONLYDIR
};

/* Backups, swap files and locks, and what macOS and Windows leave in folders. */
static const char *const litter_names[] = {"*~",       ".*.sw[a-px]", ".#*",
                                           "#*#",      ".DS_Store",   "._*",
                                           "__MACOSX", "Thumbs.db",   "[Dd]esktop.ini"};

struct place {
    const char *path;   /* from the folder: "" or "a/b/" */
    const char *source; /* with no link in it, and a slash at the end */
    bool linked;
};

struct scan {
    const void *ctx;
    const struct folder_order *order;
    const char *root;
    struct rev rules;
    struct texts include; /* each with a slash at the end */
    struct place *places;
    size_t place_count;
    size_t entries;
    struct folder *folder;
};

static const char *resolve(const void *ctx, const char *path)
{
    char *real = realpath(path, NULL);
    const char *copy = real ? CONCAT(ctx, real) : NULL;

    free(real);
    return copy;
}

static bool serves_file(const struct scan *scan, const char *path)
{
    return rev_serves(scan->ctx, &scan->rules, &(struct file){.path = path});
}

/* A skipped folder is entered on the way to a part of it that is included. */
static bool enters_folder(const struct scan *scan, const char *path)
{
    const char *prefix = CONCAT(scan->ctx, path, "/");

    for (size_t i = 0; i < scan->include.count; i++)
        if (text_starts_with(scan->include.items[i], prefix))
            return true;
    return serves_file(scan, prefix);
}

static const struct problem *skip(struct scan *scan, const char *path, const char *reason)
{
    struct texts *skipped = &scan->folder->skipped;

    APPEND(scan->ctx, skipped->items, skipped->count, CONCAT(scan->ctx, path, reason));
    return NULL;
}

static bool is_litter(const char *name)
{
    for (size_t i = 0; i < COUNT(litter_names); i++)
        if (fnmatch(litter_names[i], name, 0) == 0)
            return true;
    return false;
}

/* Changes `source` and `status` from a link's to its target's. Gives why not, or NULL. */
static const char *follow(const struct scan *scan, const struct place *place, const char **source,
                          struct stat *status)
{
    const char *target = resolve(scan->ctx, *source);

    if (!target || stat(target, status) != 0)
        return " (a broken link)";
    if (!text_starts_with(CONCAT(scan->ctx, target, "/"), scan->root))
        return " (a link out of the folder)";
    if (S_ISDIR(status->st_mode) &&
        (place->linked || text_starts_with(place->source, CONCAT(scan->ctx, target, "/"))))
        return " (a link that may loop)";

    const char *inside = target + strlen(scan->root);

    *source = target;
    if (!serves_file(scan, S_ISDIR(status->st_mode) ? CONCAT(scan->ctx, inside, "/") : inside))
        return " (a link to something skipped)";
    return NULL;
}

static const struct problem *add_file(struct scan *scan, struct local_file file)
{
    struct folder *folder = scan->folder;

    if (secrets_include(&(struct file){.path = file.path}))
        return skip(scan, file.path, " (a secret)");
    if (!serves_file(scan, file.path))
        return NULL;
    folder->bytes += file.size;
    APPEND(scan->ctx, folder->files, folder->count, file);
    return NULL;
}

static const struct problem *visit_entry(struct scan *scan, struct place place, const char *name)
{
    const char *path = CONCAT(scan->ctx, place.path, name);
    const char *source = CONCAT(scan->ctx, place.source, name);
    const char *clean;
    struct stat status;

    if (text_equal(name, ".") || text_equal(name, "..") || is_litter(name))
        return NULL;
    if (++scan->entries > MOST_ENTRIES)
        return problem_new(scan->ctx, PROBLEM_TOO_LARGE, "too_many_files",
                           "%s holds more than %d files and folders. Serve only the app's folder.",
                           scan->order->path, MOST_ENTRIES);
    if (lstat(source, &status) != 0)
        return errno == ENOENT ? NULL : problem_from_errno(scan->ctx, "read", source);
    if (path_clean(scan->ctx, path, &clean))
        return skip(scan, path, " (not a valid name)");

    bool is_link = S_ISLNK(status.st_mode);
    const char *reason = is_link ? follow(scan, &place, &source, &status) : NULL;

    if (reason)
        return skip(scan, path, reason);
    if (S_ISREG(status.st_mode))
        return add_file(scan, (struct local_file){clean, source, status.st_size, NULL});
    if (!S_ISDIR(status.st_mode))
        return skip(scan, path, " (not a file)");
    if (!enters_folder(scan, clean))
        return skip(scan, path, "/");
    APPEND(scan->ctx, scan->places, scan->place_count,
           (struct place){CONCAT(scan->ctx, clean, "/"), CONCAT(scan->ctx, source, "/"),
                          place.linked || is_link});
    return NULL;
}

/* The watch comes before the listing, so that no change falls between them. */
static const struct problem *visit(struct scan *scan, struct place place)
{
    const struct problem *problem = NULL;
    int watcher = scan->order->watcher;
    struct dirent **names;

    if (watcher >= 0 && inotify_add_watch(watcher, place.source, WATCHED) < 0 && errno == ENOSPC)
        return problem_new(scan->ctx, PROBLEM_UNAVAILABLE, "too_many_watches",
                           "Cannot watch %s. Raise the sysctl fs.inotify.max_user_watches.",
                           place.source);

    int count = scandir(place.source, &names, NULL, alphasort);

    if (count < 0)
        return errno == ENOENT && *place.path ? NULL
                                              : problem_from_errno(scan->ctx, "list", place.source);
    for (int i = 0; i < count; i++) {
        if (!problem)
            problem = visit_entry(scan, place, names[i]->d_name);
        free(names[i]);
    }
    free((void *)names);
    return problem;
}

static const struct problem *read_include(struct scan *scan)
{
    struct texts names = {0};

    for (size_t i = 0; i < scan->order->include.count; i++) {
        const char *prefix;

        TRY(problem_at(scan->ctx, "--include",
                       path_clean_folder(scan->ctx, scan->order->include.items[i], &prefix)));
        if (!*prefix)
            continue;
        APPEND(scan->ctx, scan->include.items, scan->include.count, prefix);
        APPEND(scan->ctx, names.items, names.count,
               text_copy(scan->ctx, prefix, strlen(prefix) - 1));
    }
    scan->rules = (struct rev){.prefix = "", .include = texts_join(scan->ctx, names, "\n")};
    return NULL;
}

const struct problem *folder_scan(const void *ctx, const struct folder_order *order,
                                  struct folder *folder)
{
    struct scan scan = {.ctx = ctx, .order = order, .folder = folder};
    const char *root = resolve(ctx, order->path);

    *folder = (struct folder){0};
    if (!root)
        return problem_from_errno(ctx, "list", order->path);
    scan.root = text_ends_with(root, "/") ? root : CONCAT(ctx, root, "/");
    TRY(read_include(&scan));
    APPEND(ctx, scan.places, scan.place_count, (struct place){"", scan.root, false});
    for (size_t i = 0; i < scan.place_count; i++)
        TRY(visit(&scan, scan.places[i]));
    return NULL;
}

const struct problem *local_file_read(const void *ctx, const void *scratch, struct local_file *file,
                                      struct bytes *bytes)
{
    if (file->size > LARGEST_FILE)
        return problem_new(ctx, PROBLEM_TOO_LARGE, "file_too_large",
                           "%s is %s, and the most that can be sent is %s. Move it out.",
                           file->source, text_of_size(ctx, file->size),
                           text_of_size(ctx, LARGEST_FILE));

    /* It may have been replaced since the scan, by a link or a pipe. */
    int fd = open(file->source, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

    file->sha256 = NULL;
    if (fd < 0)
        return errno == ENOENT ? NULL : problem_from_errno(ctx, "read", file->source);

    const struct problem *problem = disk_read_from(scratch, fd, file->source, bytes);

    close(fd);
    if (problem)
        return talloc_steal(ctx, problem);
    file->size = (int64_t)bytes->length;
    if (!secrets_hold_key(*bytes))
        file->sha256 = sha256_hex(ctx, *bytes);
    return NULL;
}
