/* What one request, command or job step works with. It is also that work's talloc context: free
 * the scope, and everything made for it goes. */
#pragma once

#include "core/base/config.h"

struct scope {
    const struct config *config;
    struct store *store;
    int64_t now; /* set at the start, and again when a write transaction begins */
    /* These two are NULL outside a request. The address allows for trusted_proxies. */
    const char *request_id;
    const char *client_address;
    int64_t key_id;                      /* the key that the request has proved, or 0 */
    const struct problem *store_failure; /* see sql/store.h */
    struct after_commit *after_commit;
};

struct scope *scope_new(const void *ctx, const struct config *config, struct store *store);
