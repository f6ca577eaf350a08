#include "core/install.h"

#include "core/base/disk.h"
#include "core/preview/token.h"
#include "core/spool.h"
#include "sql/store.h"

const struct problem *install_prepare(struct scope *scope)
{
    TRY(disk_make_folder(scope, spool_folder(scope, scope->config), 0700));
    TRY(store_open(scope, scope->config->data_dir, STORE_CREATE, &scope->store));
    return token_ensure_key(scope);
}

const struct problem *install_check(struct scope *scope)
{
    store_get(scope, Q_content_total, NULL, NULL);
    return store_outcome(scope, NULL);
}
