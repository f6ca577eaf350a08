#include "core/audit.h"

#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/errors/times.h"
#include "core/expiry.h"

static const char *action_names[AUDIT_ACTION_COUNT] = {
    [AUDIT_KEY_CREATED] = "key.created",
    [AUDIT_KEY_REVOKED] = "key.revoked",
    [AUDIT_VIEWER_TOKEN_REVOKED] = "viewer_token.revoked",
    [AUDIT_LINK_REVOKED] = "link.revoked",
    [AUDIT_SIGNING_KEY_ROTATED] = "signing_key.rotated",
    [AUDIT_SESSION_STARTED] = "session.started",
    [AUDIT_SESSION_REFUSED] = "session.refused",
    [AUDIT_SESSION_ENDED] = "session.ended",
    [AUDIT_PROJECT_DELETED] = "project.deleted",
    [AUDIT_DIAGNOSIS_REQUESTED] = "diagnosis.requested",
    [AUDIT_DIAGNOSIS_RETRIED] = "diagnosis.retried",
    [AUDIT_DIAGNOSIS_CANCELLED] = "diagnosis.cancelled",
    [AUDIT_BUDGET_CHANGED] = "budget.changed",
    [AUDIT_STORE_BACKED_UP] = "store.backed_up",
    [AUDIT_STORE_RESTORED] = "store.restored",
};

struct audit_entry {
    int64_t id;
    int64_t at;
    const char *action;
    int64_t key_id;
    const char *key_role;
    const char *key_name;
    const char *user;
    const char *client_address;
    const char *request_id;
    const char *project;
    int64_t subject_id;
    struct bytes details;
};

static const char *command_user;

void audit_set_user(const char *name)
{
    command_user = name;
}

void audit_record(struct scope *scope, const struct audit_act *act)
{
    store_run(scope, Q_audit_insert,
              IN(id_new(scope->now), scope->now, action_names[act->action], scope->key_id,
                 command_user, scope->client_address, scope->request_id, act->project,
                 act->subject_id, act->details ? json_encode(scope, act->details).data : NULL));
}

static const struct problem *check_action(const void *ctx, const char *action)
{
    for (size_t i = 0; i < COUNT(action_names); i++)
        if (!action ||
            text_starts_with(CONCAT(ctx, action_names[i], "."), CONCAT(ctx, action, ".")))
            return NULL;
    return problem_new(ctx, PROBLEM_INVALID, "invalid_query",
                       "\"%s\" is not an action. Give one of these, or its first word: %s.",
                       text_excerpt(ctx, action),
                       texts_join(ctx, (struct texts){action_names, COUNT(action_names)}, ", "));
}

static const char *id_or_null(const void *ctx, int64_t id)
{
    return id ? id_format(ctx, id) : NULL;
}

static const struct problem *add_entry(struct json *entries, const struct audit_entry *entry)
{
    struct json *json = json_object(entries);
    struct json *actor = json_object(json);
    const struct json *details = json_object(json);

    if (entry->details.data)
        TRY(json_parse(json, entry->details, &details));
    JSON_SET(actor, "key_id", id_or_null(json, entry->key_id));
    JSON_SET(actor, "role", entry->key_role);
    JSON_SET(actor, "name", entry->key_name);
    JSON_SET(actor, "user", entry->user);
    JSON_SET(json, "id", id_format(json, entry->id));
    JSON_SET(json, "at", json_of_time(json, entry->at));
    JSON_SET(json, "action", entry->action);
    JSON_SET(json, "actor", actor);
    JSON_SET(json, "client_address", entry->client_address);
    JSON_SET(json, "request_id", entry->request_id);
    JSON_SET(json, "project", entry->project);
    JSON_SET(json, "subject_id", id_or_null(json, entry->subject_id));
    JSON_SET(json, "details", details);
    JSON_PUSH(entries, json);
    return NULL;
}

static const struct problem *select_rows(struct scope *scope, const struct audit_filter *filter,
                                         const struct page *page, struct rows **rows)
{
    int64_t before = INT64_MAX;
    int64_t from = 0;
    int64_t to = INT64_MAX;
    int64_t id = 0;

    TRY(check_action(scope, filter->action));
    if (filter->id && !(id_parse(filter->id, &id) && id))
        return problem_new(scope, PROBLEM_INVALID, "invalid_query",
                           "\"%s\" is not an id. Give its 16 hex digits.",
                           text_excerpt(scope, filter->id));
    TRY(time_read(scope, "from", filter->from, &from));
    TRY(time_read(scope, "to", filter->to, &to));
    TRY(page_after_number(scope, page, &before));
    *rows = store_rows(scope, Q_audit_list,
                       IN(before, page->limit + 1, filter->action, id, filter->project, from, to));
    return NULL;
}

const struct problem *audit_list(struct scope *scope, const struct audit_filter *filter,
                                 struct page *page, struct json **entries)
{
    struct rows *rows = NULL;
    struct audit_entry e;
    int64_t last_id = 0;

    TRY(select_rows(scope, filter, page, &rows));
    *entries = json_array(scope);
    page->next = NULL;
    while (rows_next(rows, OUT(&e.id, &e.at, &e.action, &e.key_id, &e.key_role, &e.key_name,
                               &e.user, &e.client_address, &e.request_id, &e.project, &e.subject_id,
                               &e.details))) {
        if ((int64_t)(*entries)->count == page->limit)
            page->next = page_number(scope, last_id);
        else
            TRY(add_entry(*entries, &e));
        last_id = e.id;
    }
    return store_outcome(scope, NULL);
}

/* Each action has its own limit, so that a flood of one cannot push out the others. */
const struct problem *audit_sweep(struct scope *scope)
{
    const struct config *config = scope->config;

    for (size_t i = 0; i < COUNT(action_names); i++)
        TRY(expiry_run(scope, Q_audit_delete_surplus,
                       IN(action_names[i], config->audit_max_entries)));
    return expiry_run(scope, Q_audit_delete_old, IN(scope->now - config->audit_retention));
}
