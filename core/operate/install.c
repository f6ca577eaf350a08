#include "core/operate/install.h"

#include <errno.h>
#include <sys/stat.h>

#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/preview/token.h"
#include "sql/store.h"

bool install_has_own_users(const struct config *config)
{
    return text_equal(config->server_user, OWN_USER);
}

const char *install_cache_folder(const void *ctx, const struct config *config)
{
    return CONCAT(ctx, config->data_dir, "/cache");
}

static const struct problem *mend_mode(const void *ctx, const char *path, mode_t mode)
{
    if (chmod(path, mode) != 0 && errno != ENOENT)
        return problem_from_errno(ctx, "set the mode of", path);
    return NULL;
}

const struct problem *install_prepare(struct scope *scope)
{
    static const char *const store_files[] = {"", "-wal", "-shm"};
    const char *cache = install_cache_folder(scope, scope->config);

    TRY(disk_write(scope, CONCAT(scope, scope->config->data_dir, "/" INSTALL_MARK),
                   bytes_of("This is Saferoom's data_dir.\n"), STORE_FILE_MODE));
    TRY(disk_make_folder(scope, cache, SHARED_FOLDER_MODE));
    TRY(mend_mode(scope, cache, SHARED_FOLDER_MODE));
    for (size_t i = 0; i < COUNT(store_files); i++)
        TRY(mend_mode(scope, CONCAT(scope, scope->config->data_dir, "/saferoom.db", store_files[i]),
                      STORE_FILE_MODE));
    TRY(store_open(scope, scope->config->data_dir, STORE_CREATE, &scope->store));
    return token_ensure_key(scope);
}

const struct problem *install_check(struct scope *scope)
{
    store_get(scope, Q_content_total, NULL, NULL);
    return store_outcome(scope, NULL);
}
