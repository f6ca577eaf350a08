/* Replacing the key that signs links. An old key stays for as long as a link needs it. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"

struct rotation {
    bool leaked; /* ends every link, and so every old key */
    /* The outcome. */
    int64_t links_ended;
    int64_t links_kept;
    int64_t old_keys_until; /* the latest that one of those links can live, or 0 */
};

/* Takes over a second: every thread must know the new key before a link bears it. */
MUST_USE const struct problem *rotation_run(struct scope *scope, struct rotation *rotation);

/* The same at once, in a write transaction on a store that no program has open. */
MUST_USE const struct problem *rotation_run_offline(struct scope *scope);

struct json *rotation_to_json(const void *ctx, const struct rotation *rotation);

MUST_USE const struct problem *rotation_sweep(struct scope *scope);
