#include "core/preview/hasten.h"

#include "core/preview/ports.h"
#include "core/preview/publish.h"
#include "sql/store.h"

static const struct problem *hasten(struct scope *scope, const char *name, int64_t number)
{
    struct project project;
    struct port port;
    struct rev rev;

    TRY(project_get(scope, name, &project));
    TRY(port_get(scope, project.id, number, &port));
    if (!rev_load(scope, project.id, number, port.last_rev, &rev) || !rev.pending)
        return NULL;
    rev.publish_at = scope->now;
    rev_save(scope, &rev);
    publish_now(scope, project.id, number, rev.number);
    return NULL;
}

/* If this is lost in a power cut, the next look publishes the very same rev. */
const struct problem *port_hasten(struct scope *scope, const char *project, int64_t number)
{
    TRY(store_begin_unsynced(scope));
    return store_end(scope, hasten(scope, project, number));
}
