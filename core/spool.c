#include "core/spool.h"

#include <fcntl.h>
#include <fts.h>
#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/disk.h"
#include "core/base/grant_files.h"
#include "core/base/memory.h"
#include "core/operate/install.h"
#include "sql/store.h"

enum {
    /* A copy's mtime is its last use, to within TOUCH_AFTER. The sweep spares anything newer than
     * SPARE_FOR, which leaves the web server the difference to open it. */
    TOUCH_AFTER_SECONDS = SPOOL_FRESH_SECONDS - 15,
    SPARE_FOR_SECONDS = SPOOL_FRESH_SECONDS + 15,
    KEEP_FOR_SECONDS = 3600,
};

static char boot[sizeof("01234567-0123-0123-0123-0123456789ab")];

static void read_boot(void)
{
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

    if (fd < 0 || read(fd, boot, sizeof(boot) - 1) < 0)
        problem_log(problem_from_errno(NULL, "read", "the boot id"));
    if (fd >= 0)
        close(fd);
}

const char *spool_boot(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_boot);
    return boot;
}

const char *spool_folder(const void *ctx, const struct config *config)
{
    return CONCAT(ctx, install_cache_folder(ctx, config), "/spool");
}

/* The store's secret keeps other users of the machine from guessing names. The boot is in it
 * because copies are not synced, so one from before a power cut may be torn. */
static const unsigned char *naming_key(struct scope *scope)
{
    static _Thread_local unsigned char key[crypto_shorthash_siphashx24_KEYBYTES];
    static _Thread_local bool known;
    struct bytes secret;

    if (!known && (known = store_get(scope, Q_spool_secret, NULL, OUT(&secret))))
        crypto_generichash(key, sizeof(key), (const unsigned char *)spool_boot(), sizeof(boot),
                           (const unsigned char *)secret.data, secret.length);
    return key;
}

const char *spool_name_prefix(struct scope *scope, int64_t project_id)
{
    unsigned char hash[crypto_shorthash_siphashx24_BYTES];

    crypto_shorthash_siphashx24(hash, (const unsigned char *)&project_id, sizeof(project_id),
                                naming_key(scope));
    return CONCAT(scope, id_format(scope, project_id), "/",
                  hex_encode(scope, (struct bytes){(const char *)hash, sizeof(hash)}), "-");
}

const char *rendition_tag(const void *ctx, const struct rendition *rendition)
{
    bool encoded = rendition->encoding != ENCODING_IDENTITY;

    return CONCAT(ctx, rendition->content->sha256, rendition->prepare ? "-" : "",
                  rendition->prepare ? rendition->shape : "", encoded ? "-" : "",
                  encoded ? encoding_name(rendition->encoding) : "");
}

static bool is_marked(const struct scope *scope, const struct stat *status)
{
    return llabs(scope->now / SECOND_MS - status->st_mtime) < TOUCH_AFTER_SECONDS;
}

/* Marks an open copy as in use. False if the sweep got there first. */
static bool claim(int fd, struct stat *status)
{
    return flock(fd, LOCK_SH) == 0 && futimens(fd, NULL) == 0 && fstat(fd, status) == 0 &&
           status->st_nlink > 0;
}

static bool read_small(struct scope *scope, int fd, size_t length, struct copy *copy)
{
    char *data = must(talloc_size(scope, length));

    *copy = (struct copy){.bytes = {data, length}};
    return read(fd, data, length) == (ssize_t)length;
}

static bool find_copy(struct scope *scope, const char *path, int64_t small, struct copy *copy)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return false;

    bool by_name = status.st_size > small;

    copy->size = status.st_size;
    if (by_name && is_marked(scope, &status))
        return true;

    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;

    bool found = (is_marked(scope, &status) || claim(fd, &status)) &&
                 (by_name || read_small(scope, fd, (size_t)status.st_size, copy));

    copy->size = status.st_size;
    close(fd);
    return found;
}

const struct problem *spool_write(struct scope *scope, const char *path, struct bytes bytes)
{
    if (!disk_write(scope, path, bytes, SHARED_FILE_MODE))
        return NULL;
    TRY(disk_make_folder(scope, spool_folder(scope, scope->config), SHARED_FOLDER_MODE));
    TRY(disk_make_folder(scope, disk_parent(scope, path), SHARED_FOLDER_MODE));
    return disk_write(scope, path, bytes, SHARED_FILE_MODE);
}

static const char *name_of(struct scope *scope, const struct rendition *rendition)
{
    return CONCAT(scope, spool_name_prefix(scope, rendition->content->project_id),
                  rendition_tag(scope, rendition));
}

static const char *path_of(struct scope *scope, const char *name)
{
    return CONCAT(scope, spool_folder(scope, scope->config), "/", name);
}

bool spool_keep(struct scope *scope, const struct rendition *rendition)
{
    return find_copy(scope, path_of(scope, name_of(scope, rendition)), SPOOL_BY_NAME,
                     &(struct copy){0});
}

const struct problem *spool_fetch(struct scope *scope, const struct rendition *rendition,
                                  int64_t small, struct copy *copy)
{
    const char *name = name_of(scope, rendition);
    const char *path = path_of(scope, name);
    struct bytes bytes;

    *copy = (struct copy){.name = name};
    if (find_copy(scope, path, small, copy))
        return NULL;
    TRY(content_read(scope, rendition->content, &bytes));
    if (rendition->prepare)
        bytes = rendition->prepare(scope, bytes, rendition->settings);
    TRY(scope->store_failure);
    bytes = encoding_apply(scope, rendition->encoding, bytes);

    const struct problem *unsaved = spool_write(scope, path, bytes);

    if (unsaved)
        problem_log(unsaved);
    if (unsaved || (int64_t)bytes.length <= small)
        *copy = (struct copy){.bytes = bytes};
    else
        *copy = (struct copy){.name = name};
    copy->size = (int64_t)bytes.length;
    return NULL;
}

void spool_forget_project(struct scope *scope, int64_t project_id)
{
    disk_remove_tree(
        CONCAT(scope, spool_folder(scope, scope->config), "/", id_format(scope, project_id)));
}

struct spooled {
    const char *path;
    int64_t idle_seconds;
    int64_t size;
    bool is_grant;
};

static int idlest_first(const void *a, const void *b)
{
    int64_t first = ((const struct spooled *)a)->idle_seconds;
    int64_t second = ((const struct spooled *)b)->idle_seconds;

    return (first < second) - (first > second);
}

static int64_t idle_seconds(const struct stat *status)
{
    return llabs(clock_now() / SECOND_MS - status->st_mtime);
}

static bool evict(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd < 0)
        return true;

    bool evicted = flock(fd, LOCK_EX) == 0 && fstat(fd, &status) == 0 &&
                   idle_seconds(&status) >= SPARE_FOR_SECONDS && unlink(path) == 0;

    close(fd);
    return evicted;
}

const struct problem *spool_sweep(struct scope *scope)
{
    char *folder = CONCAT(scope, spool_folder(scope, scope->config));
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    const char *grants = grant_path_prefix(scope, scope->config->data_dir);
    struct spooled *copies = NULL;
    size_t count = 0;
    int64_t total = 0;

    if (!walk)
        return problem_from_errno(scope, "list", folder);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F)
            continue;
        APPEND(scope, copies, count,
               (struct spooled){CONCAT(scope, entry->fts_path), idle_seconds(entry->fts_statp),
                                entry->fts_statp->st_blocks * 512,
                                text_starts_with(entry->fts_path, grants)});
        total += copies[count - 1].size;
    }
    fts_close(walk);
    if (copies)
        qsort(copies, count, sizeof(*copies), idlest_first);
    for (size_t i = 0; i < count; i++)
        if ((total > scope->config->spool_size || copies[i].idle_seconds > KEEP_FOR_SECONDS ||
             copies[i].is_grant) &&
            evict(copies[i].path))
            total -= copies[i].size;
    return NULL;
}
