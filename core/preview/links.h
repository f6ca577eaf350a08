/* Links: signed, expiring, revocable addresses of one file version or one rev. */
#pragma once

#include "core/files.h"
#include "core/preview/token.h"

/* The two kinds of address on the preview site. The token and the page's own path follow. */
#define LINK_RELAY_PREFIX "/r/"
#define LINK_CONTENT_PREFIX "/c/"

struct link {
    struct claims claims;
    const char *path; /* the file, or the entry of the rev */
    int64_t creator_id;
    int64_t created_at;
    int64_t ttl;
    int64_t expires_at;
    const char *origin;
    const char *url;
    const char *content_url;
    const char *handover; /* only when a viewer has just minted it: see link_renew() */
};

struct links {
    struct link *items;
    size_t count;
};

struct link_order {
    const char *project;
    const struct key *creator;
    const char *path;   /* for a file */
    int64_t port;       /* for a rev */
    const char *origin; /* one of the preview origins; NULL for the first */
    int64_t version;    /* the version or the rev; 0 for the current one */
    int64_t ttl;        /* in seconds, or TTL_UNSET */
};

/* A link never outlives the key that holds it. A viewer can link only to revs. */
MUST_USE const struct problem *link_mint(struct scope *scope, const struct link_order *order,
                                         struct link *link);

/* Live links, oldest first. */
MUST_USE const struct problem *link_list(struct scope *scope, const char *project,
                                         struct page *page, struct links *links);

struct renewal {
    const char *project;
    const struct key *caller;
    const char *id;
    int64_t ttl;          /* in seconds; TTL_UNSET for the link's own */
    const char *handover; /* may be NULL */
};

/* Moves the expiry of a live link to `ttl` from now, but never earlier, and never past its
 * deadline. Its address stays the same. A viewer token that shows the link's `handover` takes it
 * over from another of the same role and key, so that a page can change tokens without reloading.
 */
MUST_USE const struct problem *link_renew(struct scope *scope, const struct renewal *renewal,
                                          struct link *link);

MUST_USE const struct problem *link_revoke(struct scope *scope, const char *project,
                                           const struct key *caller, const char *id);

MUST_USE const struct problem *link_sweep(struct scope *scope);
