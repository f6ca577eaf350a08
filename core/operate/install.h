/* The data folder of an install, and who may do what in it.
 *
 * With own users, "saferoom" owns everything, and "saferoom-preview" shares its group, which may
 * read the store and write only the cache. The web server is neither: it passes through the folders
 * without listing them, and reads only the cache's copies. With one user, data_dir is closed to all
 * others. */
#pragma once

#include "core/base/scope.h"

#define OWN_USER "saferoom"
#define OWN_PREVIEW_USER "saferoom-preview"

/* A file that shows a folder to be ours, even once its store is lost. */
#define INSTALL_MARK "saferoom.folder"

enum {
    /* Others can pass through data_dir, so every process that makes files there has this. */
    INSTALL_UMASK = 027,
    STORE_FILE_MODE = 0640,
    /* Within the cache, for what either program writes and the web server sends. */
    SHARED_FOLDER_MODE = 0771,
    SHARED_FILE_MODE = 0664,
};

/* Whether the programs run as the two users above, and not as the web server's user. */
bool install_has_own_users(const struct config *config);

/* The one folder that the preview program writes. It stays, while all that is in it may go. */
const char *install_cache_folder(const void *ctx, const struct config *config);

/* Makes or migrates the store and all beside it, mends their modes, and gives the scope its
 * connection. data_dir itself must exist. It never removes anything, so it is safe to repeat. */
MUST_USE const struct problem *install_prepare(struct scope *scope);

/* Whether the store answers. */
MUST_USE const struct problem *install_check(struct scope *scope);
