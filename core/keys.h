/* API keys and viewer tokens. Only a hash of each is stored. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"
#include "core/page.h"

/* Bits, so that a route can name the roles that it admits. */
enum role {
    ROLE_ADMIN = 1 << 0,
    ROLE_AGENT = 1 << 1,
    ROLE_INGEST = 1 << 2,
    ROLE_OPERATOR = 1 << 3,
    ROLE_HOST = 1 << 4,
    ROLE_GUEST = 1 << 5,
    ROLE_MONITOR = 1 << 6,
    ROLE_VIEWER = ROLE_HOST | ROLE_GUEST,
};

struct key {
    int64_t id;
    enum role role;
    const char *name;
    struct texts projects; /* names, or prefixes that end in `*` */
    int64_t parent_id;     /* the key that made a viewer token */
    int64_t created_at;
    int64_t expires_at; /* 0 for never */
    const char *secret; /* only when just made */
    int64_t session_id; /* only when a sign-in stands for the key */
};

struct keys {
    struct key *items;
    size_t count;
};

/* For a `ttl` that the caller left out. */
#define TTL_UNSET INT64_MIN

struct key_order {
    const char *role;
    const char *name;
    struct texts projects;
    int64_t ttl;              /* in seconds; TTL_UNSET for never */
    const struct key *parent; /* makes it a viewer token, which ends with it and its session */
    bool routine;             /* the worker's own, and so left out of the audit trail */
};

MUST_USE const struct problem *key_create(struct scope *scope, const struct key_order *order,
                                          struct key *key);

/* Makes the key the scope's actor. An unknown one counts towards the client's rate limit. */
MUST_USE const struct problem *key_authenticate(struct scope *scope, const char *secret,
                                                struct key *key);
/* The same, and leaves the counting to the caller. */
MUST_USE const struct problem *key_prove(struct scope *scope, const char *secret, struct key *key);
bool key_find(struct scope *scope, int64_t id, struct key *key);

/* Live keys, oldest first, without viewer tokens. */
MUST_USE const struct problem *key_list(struct scope *scope, struct page *page, struct keys *keys);

/* Also ends the key's viewer tokens, and every link that it or they made. */
MUST_USE const struct problem *key_revoke(struct scope *scope, const char *id);

MUST_USE const struct problem *key_sweep(struct scope *scope);

bool key_covers_project(const struct key *key, const char *project);
const char *role_name(enum role role);
struct json *key_to_json(const void *ctx, const struct key *key);
struct json *keys_to_json(const void *ctx, struct keys keys);
