#include "core/preview/links.h"

#include "core/audit.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/expiry.h"
#include "core/paths.h"
#include "core/preview/placement.h"
#include "core/preview/ports.h"
#include "core/preview/publish.h"
#include "core/preview/secrets.h"

enum {
    HANDOVER_BYTES = 16
};

#define LINK_COLUMNS(l)                                                                            \
    OUT(&(l)->claims.link_id, &(l)->claims.project_id, &(l)->claims.port, &(l)->claims.revision,   \
        &(l)->claims.deadline, &(l)->claims.key_id, &(l)->path, &(l)->creator_id,                  \
        &(l)->created_at, &(l)->ttl, &(l)->expires_at, &(l)->origin)

/* Leaves `ttl`, in milliseconds, as it is unless the caller gave `seconds`. */
static const struct problem *read_ttl(struct scope *scope, int64_t seconds, int64_t *ttl)
{
    if (seconds == TTL_UNSET)
        return NULL;
    TRY(field_check_range(scope, "ttl", seconds, 1, scope->config->link_max_ttl / SECOND_MS));
    *ttl = seconds * SECOND_MS;
    return NULL;
}

static const struct problem *add_urls(struct scope *scope, struct link *link)
{
    const char *page =
        url_encode_path(scope, link->claims.port ? link->path : path_base_name(link->path));
    const char *token;

    TRY(token_sign(scope, &link->claims, &token));
    link->url = CONCAT(scope, link->origin, LINK_RELAY_PREFIX, token, "/", page);
    link->content_url = CONCAT(scope, link->origin, LINK_CONTENT_PREFIX, token, "/", page);
    return NULL;
}

static const struct problem *not_found(const void *ctx)
{
    return problem_new(ctx, PROBLEM_NOT_FOUND, "link_not_found",
                       "The link has expired, was revoked, or never existed. Mint a new one.");
}

static const struct problem *get_live(struct scope *scope, const struct project *project,
                                      const char *id, struct link *link)
{
    int64_t number;

    if (id_parse(id, &number) &&
        store_get(scope, Q_link_by_id, IN(project->id, number, scope->now), LINK_COLUMNS(link)))
        return add_urls(scope, link);
    return not_found(scope);
}

/* Brings `expiry` forward to the key's own, checking that the key has not just been revoked. */
static const struct problem *end_with_key(struct scope *scope, int64_t key_id, int64_t *expiry)
{
    struct key key;

    if (!key_find(scope, key_id, &key))
        return problem_new(scope, PROBLEM_UNAUTHENTICATED, "invalid_key", "The key was revoked.");
    if (key.expires_at)
        *expiry = clock_sooner(*expiry, key.expires_at);
    return NULL;
}

static const struct problem *find_file(struct scope *scope, const struct project *project,
                                       const struct link_order *order, struct file *file)
{
    const char *path;

    if (order->creator->role & ROLE_VIEWER)
        return problem_new(scope, PROBLEM_FORBIDDEN, "role_not_allowed",
                           "A viewer token can link only to a port.");
    TRY(path_clean(scope, order->path, &path));
    TRY(file_get(scope, project, path, order->version, file));
    if (secrets_include(file))
        return problem_new(scope, PROBLEM_FORBIDDEN, "never_served",
                           "%s is a private key or a .env file, or holds one. Those are never "
                           "served.",
                           path);
    return NULL;
}

static const struct problem *find_rev(struct scope *scope, const struct project *project,
                                      const struct link_order *order, struct rev *rev)
{
    int64_t next_at;

    if (order->port == SNIPPET_PORT)
        return rev_load(scope, project->id, order->port, order->version, rev) ? NULL
                                                                              : not_found(scope);
    TRY(publish_catch_up(scope, project->id, &next_at));
    return port_get_rev(scope, project->id, order->port, order->version, rev);
}

static const char *hash_or_null(const void *ctx, const char *secret)
{
    return secret ? sha256_hex(ctx, bytes_of(secret)) : NULL;
}

static const struct problem *mint(struct scope *scope, const struct link_order *order, int64_t ttl,
                                  struct link *link)
{
    int64_t expires_at = scope->now + ttl;
    struct project project;
    struct file file = {0};
    struct rev rev = {0};
    const char *origin;
    int64_t id = 0;

    TRY(end_with_key(scope, order->creator->id, &expires_at));
    TRY(project_get(scope, order->project, &project));
    TRY(order->port ? find_rev(scope, &project, order, &rev)
                    : find_file(scope, &project, order, &file));
    TRY(placement_of_link(scope, scope->config, order->origin, project.id, order->port, &origin));
    *link = (struct link){0};
    if (order->creator->role & ROLE_VIEWER)
        link->handover = hex_encode(scope, random_bytes(scope, HANDOVER_BYTES));
    store_get(scope, Q_link_insert,
              IN(id_new(scope->now), project.id, file.version_id, rev.port, rev.number,
                 order->creator->id, scope->now, ttl, expires_at,
                 scope->now + scope->config->link_max_ttl, origin,
                 hash_or_null(scope, link->handover)),
              OUT(&id));
    return get_live(scope, &project, id_format(scope, id), link);
}

const struct problem *link_mint(struct scope *scope, const struct link_order *order,
                                struct link *link)
{
    int64_t ttl = scope->config->link_ttl;

    TRY(read_ttl(scope, order->ttl, &ttl));
    TRY(store_begin(scope));
    return store_end(scope, mint(scope, order, ttl, link));
}

const struct problem *link_list(struct scope *scope, const char *name, struct page *page,
                                struct links *links)
{
    struct project project;
    struct link link = {0};
    int64_t after = 0;

    TRY(page_after_number(scope, page, &after));
    TRY(project_get(scope, name, &project));

    struct rows *rows =
        store_rows(scope, Q_link_list, IN(project.id, after, scope->now, page->limit + 1));

    *links = (struct links){0};
    while (rows_next(rows, LINK_COLUMNS(&link))) {
        TRY(add_urls(scope, &link));
        APPEND(scope, links->items, links->count, link);
    }
    if (page_overflowed(page, &links->count))
        page->next = page_number(scope, links->items[links->count - 1].claims.link_id);
    return NULL;
}

static const struct problem *take_over(struct scope *scope, const struct renewal *renewal,
                                       struct link *link)
{
    const struct key *viewer = renewal->caller;
    struct key holder;

    if (link->claims.port == SNIPPET_PORT)
        return not_found(scope);
    if (link->creator_id == viewer->id)
        return NULL;
    if (!key_find(scope, link->creator_id, &holder) || holder.role != viewer->role ||
        holder.parent_id != viewer->parent_id ||
        !store_get(scope, Q_link_may_hand_over,
                   IN(link->claims.link_id, hash_or_null(scope, renewal->handover)), NULL))
        return not_found(scope);
    link->creator_id = viewer->id;
    return NULL;
}

static const struct problem *renew(struct scope *scope, const struct renewal *renewal,
                                   struct link *link)
{
    struct project project;

    *link = (struct link){0};
    TRY(project_get(scope, renewal->project, &project));
    TRY(get_live(scope, &project, renewal->id, link));
    if (renewal->caller->role & ROLE_VIEWER)
        TRY(take_over(scope, renewal, link));

    int64_t ttl = link->ttl;

    TRY(read_ttl(scope, renewal->ttl, &ttl));
    if (scope->now + ttl > link->expires_at)
        link->expires_at = clock_sooner(scope->now + ttl, link->claims.deadline);
    TRY(end_with_key(scope, link->creator_id, &link->expires_at));
    store_run(scope, Q_link_renew, IN(link->claims.link_id, link->expires_at, link->creator_id));
    return NULL;
}

const struct problem *link_renew(struct scope *scope, const struct renewal *renewal,
                                 struct link *link)
{
    TRY(store_begin(scope));
    return store_end(scope, renew(scope, renewal, link));
}

static void audit_revocation(struct scope *scope, const char *project, const struct link *link)
{
    struct json *details = json_object(scope);

    JSON_SET(details, "path", link->path);
    if (link->claims.port)
        JSON_SET(details, "port", link->claims.port);
    JSON_SET(details, "created_by", id_format(details, link->creator_id));
    audit_record(scope,
                 &(struct audit_act){AUDIT_LINK_REVOKED, project, link->claims.link_id, details});
}

static const struct problem *revoke(struct scope *scope, const char *name, const struct key *caller,
                                    const char *id)
{
    struct project project;
    struct link link = {0};

    TRY(project_get(scope, name, &project));
    TRY(get_live(scope, &project, id, &link));
    if (caller->role & ROLE_VIEWER && link.creator_id != caller->id)
        return not_found(scope);
    /* A viewer could otherwise fill the trail from any browser. */
    if (!(caller->role & ROLE_VIEWER))
        audit_revocation(scope, name, &link);
    store_run(scope, Q_link_delete, IN(link.claims.link_id));
    return NULL;
}

const struct problem *link_revoke(struct scope *scope, const char *project,
                                  const struct key *caller, const char *id)
{
    TRY(store_begin(scope));
    return store_end(scope, revoke(scope, project, caller, id));
}

const struct problem *link_sweep(struct scope *scope)
{
    return expiry_run(scope, Q_link_delete_expired, IN(scope->now));
}
