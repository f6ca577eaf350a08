/* The signed part of a link: 86 characters of base64url, one path segment.
 *
 * It holds, big-endian: link key id (2 bytes), project id (8), port (3; 0 for a file), version or
 * rev (5), deadline (6), link id (8), and an HMAC-SHA-256 of those 32 bytes. */
#pragma once

#include "core/base/scope.h"

enum {
    LINK_KEY_BYTES = 32,
    MAX_LINK_KEYS = 32,
    /* Each thread reads the link keys again when its copy is this old, and no sooner. */
    KEYRING_LIFE_MS = 1000,
};

struct claims {
    int64_t key_id;
    int64_t project_id;
    int64_t port;
    int64_t revision; /* the file's version, or the port's rev */
    int64_t deadline; /* the latest that renewals can take the expiry */
    int64_t link_id;
};

/* Makes the first link key, if the store has none. */
MUST_USE const struct problem *token_ensure_key(struct scope *scope);

MUST_USE const struct problem *token_sign(struct scope *scope, const struct claims *claims,
                                          const char **token);

/* Whether we signed `token` and its deadline is ahead. Compares in constant time. Forgeries
 * cost the store nothing, since the keys are in memory. */
bool token_verify(struct scope *scope, const char *token, struct claims *claims);
