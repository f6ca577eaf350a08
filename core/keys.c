#include "core/keys.h"

#include <string.h>

#include "core/audit.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/expiry.h"
#include "core/projects.h"
#include "core/rates.h"

enum {
    SECRET_BYTES = 24,
    MAX_NAME_LENGTH = 200,
    MAX_PATTERNS = 1000
};

/* No punctuation but `_`, so that a key can be the user name of a Sentry DSN. */
#define KEY_PREFIX "srk_"
#define TOKEN_PREFIX "srv_"

#define MAX_TTL_SECONDS (INT64_C(10) * 366 * 24 * 3600)

/* In the order of the bits of enum role. */
static const char *const role_names[] = {"admin", "agent", "ingest", "operator",
                                         "host",  "guest", "monitor"};

const char *role_name(enum role role)
{
    return role ? role_names[__builtin_ctz(role)] : "unknown";
}

static enum role role_named(const char *name)
{
    for (size_t i = 0; i < COUNT(role_names); i++)
        if (text_equal(role_names[i], name))
            return 1 << i;
    return 0;
}

static bool next_key(struct scope *scope, struct rows *rows, struct key *key)
{
    const char *role;
    const char *projects;

    *key = (struct key){0};
    if (!rows_next(rows, OUT(&key->id, &role, &key->name, &projects, &key->parent_id,
                             &key->created_at, &key->expires_at)))
        return false;
    key->role = role_named(role);
    key->projects = text_split(scope, projects, " ");
    return true;
}

static bool one_key(struct scope *scope, struct rows *rows, struct key *key)
{
    bool found = next_key(scope, rows, key);

    talloc_free(rows);
    return found;
}

bool key_find(struct scope *scope, int64_t id, struct key *key)
{
    return one_key(scope, store_rows(scope, Q_key_by_id, IN(id)), key);
}

static const struct problem *check_pattern(const void *ctx, const char *pattern)
{
    if (text_equal(pattern, "*"))
        return NULL;
    return project_check_name(
        ctx, text_copy(ctx, pattern, strlen(pattern) - text_ends_with(pattern, "*")));
}

static const struct problem *check_order(const void *ctx, const struct key_order *order)
{
    enum role role = role_named(order->role);
    bool has_projects = role & (ROLE_AGENT | ROLE_VIEWER);
    const char *fault = NULL;

    if (order->parent && !(role & ROLE_VIEWER))
        fault = "\"role\" must be host or guest.";
    else if (!order->parent && (!role || role & ROLE_VIEWER))
        fault = "\"role\" must be admin, agent, ingest, operator or monitor.";
    else if (has_projects && (order->projects.count == 0 || order->projects.count > MAX_PATTERNS))
        fault = "An agent key needs \"projects\": 1 to 1,000 names, each of which may end in *.";
    else if (!has_projects && order->projects.count)
        fault = "Only agent keys are limited to projects. Use that role, or drop \"projects\".";
    else if (order->name &&
             (strlen(order->name) > MAX_NAME_LENGTH || !utf8_is_valid(bytes_of(order->name)) ||
              text_has_control(order->name)))
        fault = "\"name\" must be one line of text, of at most 200 bytes.";
    if (fault)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_field", "%s", fault);
    for (size_t i = 0; i < order->projects.count; i++)
        TRY(check_pattern(ctx, order->projects.items[i]));
    return order->ttl != TTL_UNSET ? field_check_range(ctx, "ttl", order->ttl, 1, MAX_TTL_SECONDS)
                                   : NULL;
}

static const struct problem *invalid_key(const void *ctx)
{
    return problem_new(ctx, PROBLEM_UNAUTHENTICATED, "invalid_key",
                       "The key is unknown or was revoked. Make one with `saferoom key create`.");
}

static void audit_key(struct scope *scope, enum audit_action action, const struct key *key)
{
    const char *project = key->role & ROLE_VIEWER ? key->projects.items[0] : NULL;
    struct json *details = json_object(scope);

    JSON_SET(details, "role", role_name(key->role));
    JSON_SET(details, "name", key->name);
    JSON_SET(details, "projects", key->projects);
    JSON_SET(details, "expires_at", json_of_time(details, key->expires_at));
    audit_record(scope, &(struct audit_act){action, project, key->id, details});
}

/* Finds `parent` again, since it may have just ended. Under a session, it expires with that. */
static bool find_parent(struct scope *scope, const struct key *claimed, struct key *parent)
{
    if (!key_find(scope, claimed->id, parent))
        return false;
    parent->session_id = claimed->session_id;
    return !parent->session_id ||
           store_get(scope, Q_session_expiry, IN(parent->session_id), OUT(&parent->expires_at));
}

static const struct problem *insert_key(struct scope *scope, const struct key_order *order,
                                        struct key *key)
{
    struct key parent = {0};

    if (order->parent && !find_parent(scope, order->parent, &parent))
        return invalid_key(scope);
    *key = (struct key){
        .role = role_named(order->role),
        .name = order->name,
        .projects = order->projects,
        .parent_id = parent.id,
        .created_at = scope->now,
        .expires_at = order->ttl != TTL_UNSET ? scope->now + order->ttl * SECOND_MS : 0,
        .secret = CONCAT(scope, order->parent ? TOKEN_PREFIX : KEY_PREFIX,
                         hex_encode(scope, random_bytes(scope, SECRET_BYTES))),
    };
    if (parent.expires_at && (!key->expires_at || key->expires_at > parent.expires_at))
        key->expires_at = parent.expires_at;
    store_get(scope, Q_key_insert,
              IN(id_new(scope->now), sha256_hex(scope, bytes_of(key->secret)), order->role,
                 key->name, texts_join(scope, key->projects, " "), key->parent_id, key->created_at,
                 key->expires_at, parent.session_id),
              OUT(&key->id));
    if (!order->parent && !order->routine)
        audit_key(scope, AUDIT_KEY_CREATED, key);
    return NULL;
}

const struct problem *key_create(struct scope *scope, const struct key_order *order,
                                 struct key *key)
{
    TRY(check_order(scope, order));
    TRY(store_begin(scope));
    return store_end(scope, insert_key(scope, order, key));
}

const struct problem *key_prove(struct scope *scope, const char *secret, struct key *key)
{
    const char *sha256 = sha256_hex(scope, bytes_of(secret));

    if (!one_key(scope, store_rows(scope, Q_key_by_hash, IN(sha256)), key))
        return store_outcome(scope, invalid_key(scope));
    if (key->expires_at && key->expires_at <= scope->now)
        return problem_new(scope, PROBLEM_UNAUTHENTICATED, "key_expired",
                           "The key expired at %s. Get a new one.",
                           clock_format(scope, key->expires_at));
    scope->key_id = key->id;
    return NULL;
}

/* Viewer tokens end all the time, and their pages must hear of it at once. */
const struct problem *key_authenticate(struct scope *scope, const char *secret, struct key *key)
{
    const struct problem *problem = key_prove(scope, secret, key);

    if (problem && text_equal(problem->code, "invalid_key") &&
        !text_starts_with(secret, TOKEN_PREFIX))
        return rate_count_failure(scope, RATE_WRONG_KEYS, problem);
    return problem;
}

const struct problem *key_list(struct scope *scope, struct page *page, struct keys *keys)
{
    int64_t after = 0;
    struct key key;

    TRY(page_after_number(scope, page, &after));

    struct rows *rows = store_rows(scope, Q_key_list, IN(after, scope->now, page->limit + 1));

    *keys = (struct keys){0};
    while (next_key(scope, rows, &key))
        APPEND(scope, keys->items, keys->count, key);
    if (page_overflowed(page, &keys->count))
        page->next = page_number(scope, keys->items[keys->count - 1].id);
    return store_outcome(scope, NULL);
}

static const struct problem *revoke(struct scope *scope, const char *id)
{
    struct key key;
    int64_t number;

    if (!id_parse(id, &number) || !key_find(scope, number, &key))
        return problem_new(scope, PROBLEM_NOT_FOUND, "key_not_found",
                           "There is no key with that id. List the keys to find it.");
    audit_key(scope, key.parent_id ? AUDIT_VIEWER_TOKEN_REVOKED : AUDIT_KEY_REVOKED, &key);
    if (!key.parent_id)
        store_run(scope, Q_key_note_revoked, IN(key.id));
    store_run(scope, Q_key_delete, IN(key.id));
    return NULL;
}

const struct problem *key_revoke(struct scope *scope, const char *id)
{
    TRY(store_begin(scope));
    return store_end(scope, revoke(scope, id));
}

/* Expired keys stay for a day, so that their holders are told of the expiry. */
const struct problem *key_sweep(struct scope *scope)
{
    return expiry_run(scope, Q_key_delete_expired, IN(scope->now - DAY_MS));
}

bool key_covers_project(const struct key *key, const char *project)
{
    for (size_t i = 0; i < key->projects.count; i++) {
        const char *pattern = key->projects.items[i];

        if (text_ends_with(pattern, "*") ? strncmp(pattern, project, strlen(pattern) - 1) == 0
                                         : text_equal(pattern, project))
            return true;
    }
    return key->role == ROLE_ADMIN;
}

struct json *key_to_json(const void *ctx, const struct key *key)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "id", id_format(json, key->id));
    if (key->secret)
        JSON_SET(json, key->parent_id ? "token" : "key", key->secret);
    JSON_SET(json, "role", role_name(key->role));
    JSON_SET(json, "name", key->name);
    JSON_SET(json, "projects", key->projects);
    JSON_SET(json, "created_at", json_of_time(json, key->created_at));
    JSON_SET(json, "expires_at", json_of_time(json, key->expires_at));
    return json;
}

struct json *keys_to_json(const void *ctx, struct keys keys)
{
    struct json *items = json_array(ctx);

    for (size_t i = 0; i < keys.count; i++)
        JSON_PUSH(items, key_to_json(items, &keys.items[i]));
    return items;
}
