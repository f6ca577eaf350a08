#include "core/preview/viewers.h"

#include "core/base/crypto.h"
#include "core/base/fields.h"
#include "core/preview/events.h"
#include "core/projects.h"
#include "core/signals.h"
#include "sql/store.h"

enum {
    USUAL_TTL_SECONDS = 3600,
    MAX_TTL_SECONDS = 24 * 3600
};

static const struct problem *create(struct scope *scope, const char *name,
                                    const struct key_order *order, struct key *token)
{
    struct project project;

    TRY(project_ensure(scope, name, &project));
    return key_create(scope, order, token);
}

const struct problem *viewer_create(struct scope *scope, const char *project,
                                    struct key_order order, struct key *token)
{
    if (order.ttl == TTL_UNSET)
        order.ttl = USUAL_TTL_SECONDS;
    TRY(field_check_range(scope, "ttl", order.ttl, 1, MAX_TTL_SECONDS));
    order.projects = text_split(scope, project, " ");
    TRY(store_begin(scope));
    return store_end(scope, create(scope, project, &order, token));
}

static const struct problem *revoke(struct scope *scope, const char *name, const char *id)
{
    struct project project;
    struct key token;
    int64_t number;

    TRY(project_get(scope, name, &project));
    if (!id_parse(id, &number) || !key_find(scope, number, &token) || !(token.role & ROLE_VIEWER) ||
        !key_covers_project(&token, name))
        return problem_new(scope, PROBLEM_NOT_FOUND, "token_not_found",
                           "The project has no viewer token with that id.");
    /* Its waiting request is then refused at once. */
    signal_raise_on_commit(scope, topic_of_events(project.id));
    return key_revoke(scope, id);
}

const struct problem *viewer_revoke(struct scope *scope, const char *project, const char *id)
{
    TRY(store_begin(scope));
    return store_end(scope, revoke(scope, project, id));
}
