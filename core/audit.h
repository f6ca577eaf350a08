/* The audit trail: who made or revoked a credential, spent money or replaced data, and when. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"
#include "core/page.h"

enum audit_action {
    AUDIT_KEY_CREATED,
    AUDIT_KEY_REVOKED,
    AUDIT_VIEWER_TOKEN_REVOKED,
    AUDIT_LINK_REVOKED,
    AUDIT_SIGNING_KEY_ROTATED,
    AUDIT_SESSION_STARTED,
    AUDIT_SESSION_REFUSED,
    AUDIT_SESSION_ENDED,
    AUDIT_PROJECT_DELETED,
    AUDIT_DIAGNOSIS_REQUESTED,
    AUDIT_DIAGNOSIS_RETRIED,
    AUDIT_DIAGNOSIS_CANCELLED,
    AUDIT_BUDGET_CHANGED,
    AUDIT_STORE_BACKED_UP,
    AUDIT_STORE_RESTORED,
    AUDIT_ACTION_COUNT,
};

struct audit_act {
    enum audit_action action;
    const char *project;
    int64_t subject_id;         /* the key, link or run that was acted on, or 0 */
    const struct json *details; /* an object, or NULL. Never a secret, nor a link's address */
};

/* Names the person at the command line, to whom acts outside a request are put down. Call it before
 * any thread starts. */
void audit_set_user(const char *name);

/* Call it in the write transaction of the act, and before the actor's own key is deleted. */
void audit_record(struct scope *scope, const struct audit_act *act);

/* Each may be NULL. */
struct audit_filter {
    const char *action; /* such as "key.created", or "key" for all that start so */
    const char *id;     /* of the key that acted, or of what was acted on */
    const char *project;
    const char *from;
    const char *to;
};

/* An array of entries, newest first. */
MUST_USE const struct problem *audit_list(struct scope *scope, const struct audit_filter *filter,
                                          struct page *page, struct json **entries);

MUST_USE const struct problem *audit_sweep(struct scope *scope);
