#include "core/preview/unattended.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/signals.h"
#include "sql/store.h"

/* A lock, not a heartbeat: it costs an idle worker nothing, and ends with its process. */
static int open_duty(struct scope *scope)
{
    return open(CONCAT(scope, scope->config->data_dir, "/browser.duty"),
                O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

int unattended_take_duty(struct scope *scope)
{
    int fd = open_duty(scope);

    if (fd < 0 || fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return fd;
    close(fd);
    return -1;
}

const char *unattended_unavailable(struct scope *scope)
{
    if (!scope->config->browser_enabled)
        return "The unattended browser is off: browser.enabled turns it on.";

    struct flock lock = {.l_type = F_WRLCK};
    int fd = open_duty(scope);
    bool taken = fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

    if (fd >= 0)
        close(fd);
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
