#include "core/preview/screenshots.h"

#include "core/base/crypto.h"
#include "core/base/fields.h"
#include "core/preview/events.h"
#include "core/preview/ports.h"
#include "core/preview/unattended.h"
#include "sql/store.h"

enum {
    LEAST_SIDE = 100,
    MOST_SIDE = 2560,
    MOST_WAITING = 8
};

static const struct problem *post(struct scope *scope, const struct screenshot_order *order,
                                  int64_t *id)
{
    const char *unavailable = unattended_unavailable(scope);
    struct project project;
    struct port port;
    struct rev rev;
    int64_t waiting = 0;

    TRY(project_get(scope, order->project, &project));
    TRY(port_get_rev(scope, project.id, order->port, 0, &rev));
    TRY(port_get(scope, project.id, order->port, &port));
    if (unavailable)
        return problem_new(scope, PROBLEM_CONFLICT, "browser_unavailable", "%s", unavailable);
    store_get(scope, Q_screenshot_count_waiting, IN(project.id), OUT(&waiting));
    if (waiting >= MOST_WAITING)
        return problem_new(scope, PROBLEM_TOO_OFTEN, "too_many_waiting",
                           "%d screenshots of this project are waiting. Try again.", MOST_WAITING);
    store_get(scope, Q_screenshot_insert,
              IN(id_new(scope->now), project.id, port.number, port.last_rev, order->width,
                 order->height, scope->now),
              OUT(id));
    return unattended_want(scope, project.id, port.number, scope->now);
}

const struct problem *screenshot_post(struct scope *scope, const struct screenshot_order *order,
                                      int64_t *id)
{
    TRY(field_check_range(scope, "width", order->width, LEAST_SIDE, MOST_SIDE));
    TRY(field_check_range(scope, "height", order->height, LEAST_SIDE, MOST_SIDE));
    TRY(store_begin_unsynced(scope));
    return store_end(scope, post(scope, order, id));
}

const struct problem *screenshot_collect(struct scope *scope, const char *name, int64_t id,
                                         bool last_call, struct screenshot *screenshot,
                                         struct watch *watch)
{
    const char *failure = NULL;
    struct project project;
    bool done = false;

    *screenshot = (struct screenshot){0};
    TRY(project_get(scope, name, &project));
    *watch = signal_watch(scope, topic_of_reports(project.id));
    watch->until = INT64_MAX;
    if (store_get(scope, Q_screenshot_progress, IN(id, project.id),
                  OUT(&done, &screenshot->rev, &failure, &screenshot->png)) &&
        !done && !last_call)
        return NULL;
    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_screenshot_delete, IN(id));
    TRY(store_end(scope, NULL));
    if (failure)
        return problem_new(scope, PROBLEM_CONFLICT, "screenshot_failed", "%s", failure);
    if (!done)
        return problem_new(scope, PROBLEM_UNAVAILABLE, "browser_busy",
                           "The browser did not get to the screenshot in time. Try again, or raise "
                           "browser.pages.");
    return NULL;
}
