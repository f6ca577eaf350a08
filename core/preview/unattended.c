#include "core/preview/unattended.h"

#include <unistd.h>

#include "core/base/seats.h"
#include "core/signals.h"
#include "sql/store.h"

/* A seat, not a heartbeat: it costs an idle worker nothing, and is freed with its process. */
enum {
    DUTY_SEAT
};

static int open_duty(struct scope *scope)
{
    return seats_open(CONCAT(scope, scope->config->data_dir, "/browser.duty"));
}

int unattended_take_duty(struct scope *scope)
{
    int duty = open_duty(scope);

    if (duty < 0 || seat_take(duty, DUTY_SEAT))
        return duty;
    close(duty);
    return -1;
}

const char *unattended_unavailable(struct scope *scope)
{
    if (!scope->config->browser_enabled)
        return "The unattended browser is off: browser.enabled turns it on.";

    int duty = open_duty(scope);
    bool taken = seats_taken(duty, DUTY_SEAT, 1) > 0;

    if (duty >= 0)
        close(duty);
    return taken ? NULL : "The unattended browser needs `saferoom worker`, which is not running.";
}

struct unattended_page unattended_page(struct scope *scope, int64_t project_id, int64_t port)
{
    struct unattended_page page = {0};

    if (scope->config->browser_enabled &&
        store_get(scope, Q_browser_page_get, IN(project_id, port),
                  OUT(&page.due_at, &page.used_at, &page.failure, &page.failed_rev)))
        page.coming = !page.failure && !unattended_unavailable(scope);
    return page;
}

const struct problem *unattended_want(struct scope *scope, int64_t project_id, int64_t port,
                                      int64_t due_at)
{
    if (unattended_unavailable(scope))
        return NULL;
    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_browser_page_want, IN(project_id, port, due_at, scope->now));
    signal_raise_on_commit(scope, TOPIC_BROWSER);
    return store_end(scope, NULL);
}
