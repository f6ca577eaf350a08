/* Keeps mod_fcgid's two pools full. core/operate/pool.h says why and how. */
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/operate/local_request.h"
#include "core/operate/pool.h"
#include "core/worker/worker.h"

enum {
    CHECK_EVERY_MS = 250,
    FILL_POLL_MS = 20,
    FIRST_RETRY_MS = 500,
    LONGEST_RETRY_MS = 300000
};

struct pool {
    const char *program;
    const struct origin *origin;
    int64_t not_before;
    int64_t retry_delay;
};

/* Holds a request in every process, so that mod_fcgid starts more, until the pool is full. */
static void fill(const void *ctx, struct worker *worker, const struct pool *pool, int fd)
{
    const struct config *config = worker_config(worker);
    CURL **requests = NEW_ARRAY(ctx, CURL *, config->server_processes);
    CURLM *multi = must(curl_multi_init());
    int running = 0;

    for (int64_t i = 0; i < config->server_processes; i++) {
        requests[i] =
            local_request_new(ctx, config, pool->origin, POOL_WARM_PATH, POOL_GATE_LONGEST_MS);
        curl_multi_add_handle(multi, requests[i]);
    }
    do {
        curl_multi_perform(multi, &running);
        /* A request that ended early has freed its process, so this round cannot fill the pool. */
        if (running < config->server_processes || pool_size(fd) >= config->server_processes)
            pool_open_gate(fd);
        curl_multi_poll(multi, NULL, 0, running ? FILL_POLL_MS : 0, NULL);
    } while (running && !worker_is_stopping(worker));
    for (int64_t i = 0; i < config->server_processes; i++) {
        curl_multi_remove_handle(multi, requests[i]);
        curl_easy_cleanup(requests[i]);
    }
    curl_multi_cleanup(multi);
}

static void back_off(struct pool *pool)
{
    pool->retry_delay = pool->retry_delay ? pool->retry_delay * 2 : FIRST_RETRY_MS;
    if (pool->retry_delay > LONGEST_RETRY_MS)
        pool->retry_delay = LONGEST_RETRY_MS;
    pool->not_before = clock_steady() + pool->retry_delay;
}

static void refill(const void *ctx, struct worker *worker, struct pool *pool, int fd)
{
    const struct config *config = worker_config(worker);

    if (local_request_status(ctx, config, pool->origin, POOL_WARM_PATH) != 204) {
        /* The server is not up yet. Asking is cheap, so keep at it. */
        pool->not_before = clock_steady() + SECOND_MS;
    } else if (pool_size(fd) == 0) {
        /* Something answered and took no seat: that is lighttpd, which needs no pool. */
        back_off(pool);
    } else if (pool_close_gate(fd)) {
        fill(ctx, worker, pool, fd);
        back_off(pool);
        if (!pool_is_warm(config, fd) && pool->retry_delay > FIRST_RETRY_MS * 2)
            problem_log(problem_new(ctx, PROBLEM_UNAVAILABLE, "pool_cold",
                                    "mod_fcgid runs only %d of %d %s processes. Raise Apache's "
                                    "MaxRequestWorkers, or lower server.processes.",
                                    (int)pool_size(fd), (int)config->server_processes,
                                    pool->program));
    }
}

static void tend(struct worker *worker, struct pool *pool)
{
    const struct config *config = worker_config(worker);
    int fd = pool_open(config, pool->program);

    if (fd < 0)
        return;
    if (pool_is_warm(config, fd)) {
        pool->not_before = pool->retry_delay = 0;
    } else if (clock_steady() >= pool->not_before) {
        void *ctx = must(talloc_new(NULL));

        refill(ctx, worker, pool, fd);
        talloc_free(ctx);
    }
    close(fd);
}

/* One pool at a time, which leaves most of a stock Apache's threads to its other sites. */
void duty_warm_pools(struct worker *worker)
{
    const struct config *config = worker_config(worker);
    struct pool pools[] = {
        {.program = "preview", .origin = &config->preview_origin},
        {.program = "api", .origin = &config->app_origin},
    };

    do {
        for (size_t i = 0; i < COUNT(pools); i++)
            tend(worker, &pools[i]);
    } while (worker_rest(worker, CHECK_EVERY_MS));
}
