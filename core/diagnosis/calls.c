#include "core/diagnosis/calls.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/leases.h"
#include "core/signals.h"

enum {
    CHECK_EVERY_MS = 100,
    IDLE_POLL_MS = 60000,
};

struct calls {
    const struct config *config;
    struct store *store;
    const struct model *model;
    int64_t worker_id;
    CURLM *multi;
    pthread_t thread;
    atomic_bool stopping;
    size_t untaken;      /* the caller's alone */
    struct call *active; /* the thread's alone */

    pthread_mutex_t lock; /* of these two */
    struct call *added;
    struct call *ended;
};

static void queue_put(struct calls *calls, struct call **queue, struct call *call)
{
    pthread_mutex_lock(&calls->lock);
    while (*queue)
        queue = &(*queue)->next;
    call->next = NULL;
    *queue = call;
    pthread_mutex_unlock(&calls->lock);
}

static struct call *queue_take(struct calls *calls, struct call **queue)
{
    pthread_mutex_lock(&calls->lock);

    struct call *call = *queue;

    if (call)
        *queue = call->next;
    pthread_mutex_unlock(&calls->lock);
    return call;
}

static void begin(struct calls *calls, struct call *call)
{
    call_begin(calls->config, calls->model, call);
    call->next = calls->active;
    calls->active = call;
    if (curl_multi_add_handle(calls->multi, call->transfer) != CURLM_OK)
        abort();
}

static void end(struct calls *calls, const CURL *easy, CURLcode result)
{
    struct call **link = &calls->active;

    while (*link && (*link)->transfer != easy)
        link = &(*link)->next;

    struct call *call = must(*link);

    *link = call->next;
    curl_multi_remove_handle(calls->multi, call->transfer);
    call_end(calls->model, call, result);
    queue_put(calls, &calls->ended, call);
    signal_raise(calls->config, RUNS_TOPIC);
}

/* One check covers a cancel, a deadline and a lost lease. */
static void abort_unwanted(struct calls *calls)
{
    struct scope *scope = scope_new(NULL, calls->config, calls->store);

    for (struct call *call = calls->active, *next; call; call = next) {
        next = call->next;
        if (!lease_is_held(scope, calls->worker_id, call->run_id, call->key) &&
            !scope->store_failure)
            end(calls, call->transfer, CURLE_ABORTED_BY_CALLBACK);
    }
    talloc_free(scope);
}

static void *carry(void *argument)
{
    struct calls *calls = argument;
    int64_t checked_at = 0;
    int count;

    pthread_setname_np(pthread_self(), "calls");
    while (!calls->stopping) {
        for (struct call *call; (call = queue_take(calls, &calls->added));)
            begin(calls, call);
        if (clock_steady() - checked_at >= CHECK_EVERY_MS) {
            abort_unwanted(calls);
            checked_at = clock_steady();
        }
        curl_multi_perform(calls->multi, &count);
        for (const CURLMsg *message; (message = curl_multi_info_read(calls->multi, &count));)
            end(calls, message->easy_handle, message->data.result);
        curl_multi_poll(calls->multi, NULL, 0, calls->active ? CHECK_EVERY_MS : IDLE_POLL_MS, NULL);
    }
    return NULL;
}

static int stop(struct calls *calls)
{
    calls->stopping = true;
    curl_multi_wakeup(calls->multi);
    pthread_join(calls->thread, NULL);
    curl_multi_cleanup(calls->multi);
    return 0;
}

struct calls *calls_start(const void *ctx, const struct config *config, struct store *store,
                          const struct model *model, int64_t worker_id)
{
    struct calls *calls = NEW(ctx, struct calls);

    calls->config = config;
    calls->store = store;
    calls->model = model;
    calls->worker_id = worker_id;
    calls->multi = must(curl_multi_init());
    pthread_mutex_init(&calls->lock, NULL);
    if (pthread_create(&calls->thread, NULL, carry, calls) != 0)
        abort();
    talloc_set_destructor(calls, stop);
    return calls;
}

void calls_add(struct calls *calls, struct call *call)
{
    calls->untaken++;
    queue_put(calls, &calls->added, call);
    curl_multi_wakeup(calls->multi);
}

struct call *calls_take(struct calls *calls)
{
    struct call *call = queue_take(calls, &calls->ended);

    calls->untaken -= call != NULL;
    return call;
}

bool calls_are_done(const struct calls *calls)
{
    return calls->untaken == 0;
}
