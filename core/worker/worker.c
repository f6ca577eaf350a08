#include "core/worker/worker.h"

#include <curl/curl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/leaks.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/operate/service.h"

static void (*const duties[])(struct worker *) = {
    duty_browse, duty_diagnose, duty_keep_cache, duty_sweep, duty_warm_pools,
};

struct worker {
    const struct config *config;
    const struct model *model;
    int launcher;
    atomic_bool stopping;
    int stop_event; /* readable once stopping */
};

struct shift {
    struct worker *worker;
    void (*duty)(struct worker *);
    pthread_t thread;
};

const struct config *worker_config(const struct worker *worker)
{
    return worker->config;
}

const struct model *worker_model(const struct worker *worker)
{
    return worker->model;
}

int worker_launcher(const struct worker *worker)
{
    return worker->launcher;
}

bool worker_is_stopping(const struct worker *worker)
{
    return worker->stopping;
}

bool worker_rest(struct worker *worker, int64_t duration)
{
    poll(&(struct pollfd){.fd = worker->stop_event, .events = POLLIN}, 1, (int)duration);
    return !worker->stopping;
}

static void *work(void *argument)
{
    const struct shift *shift = argument;

    shift->duty(shift->worker);
    return NULL;
}

/* Our one child is the browser's launcher. Only a new worker can start another, since we have left
 * root and hold the model's key. One that exited by itself has said why, and so would the next. */
static const struct problem *await_stop(const void *ctx, const sigset_t *signals)
{
    for (int caught = SIGCHLD, status = 0; caught == SIGCHLD; sigwait(signals, &caught))
        if (waitpid(-1, &status, WNOHANG) > 0 && WIFSIGNALED(status))
            return problem_new(ctx, PROBLEM_UNAVAILABLE, "launcher_killed",
                               "The browser's launcher was killed. The worker is stopping, to be "
                               "started again with a new one.");
    return NULL;
}

const struct problem *worker_run(const void *ctx, const struct config *config,
                                 const struct model *model, int launcher)
{
    struct worker worker = {.config = config,
                            .model = model,
                            .launcher = launcher,
                            .stop_event = eventfd(0, EFD_CLOEXEC)};
    struct shift shifts[COUNT(duties)];
    sigset_t stops;
    size_t config_blocks = talloc_total_blocks(config);

    if (worker.stop_event < 0)
        return problem_from_errno(ctx, "start", "the worker");
    log_as_service(service_name(SERVICE_WORKER));
    service_join(config, SERVICE_WORKER);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    for (size_t i = 0; i < COUNT(duties); i++) {
        shifts[i] = (struct shift){.worker = &worker, .duty = duties[i]};
        if (pthread_create(&shifts[i].thread, NULL, work, &shifts[i]) != 0)
            abort();
    }

    const struct problem *problem = await_stop(ctx, &stops);

    worker.stopping = true;
    eventfd_write(worker.stop_event, 1);
    for (size_t i = 0; i < COUNT(duties); i++)
        pthread_join(shifts[i].thread, NULL);
    close(worker.stop_event);
    curl_global_cleanup();
    leaks_check_tree(config, config_blocks + LASTING_BLOCKS);
    return problem;
}
