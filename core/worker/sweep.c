/* Removes what has expired. Nothing depends on it for safety: reads check expiry themselves. */
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/preview/links.h"
#include "core/spool.h"
#include "core/worker/worker.h"
#include "sql/store.h"

#define SWEEP_EVERY (30 * SECOND_MS)

static const struct problem *(*const sweeps[])(struct scope *) = {
    link_sweep, key_sweep, content_sweep, project_sweep, spool_sweep,
};

static void sweep_all(struct worker *worker)
{
    const struct config *config = worker_config(worker);
    void *ctx = must(talloc_new(NULL));
    struct store *store = NULL;
    const struct problem *unopened = store_open(ctx, config->data_dir, STORE_READ_WRITE, &store);

    if (unopened)
        problem_log(unopened);
    for (size_t i = 0; store && i < COUNT(sweeps) && !worker_is_stopping(worker); i++) {
        struct scope *scope = scope_new(ctx, config, store);
        const struct problem *problem = sweeps[i](scope);

        if (problem)
            problem_log(problem);
        talloc_free(scope);
    }
    talloc_free(ctx);
}

void duty_sweep(struct worker *worker)
{
    do
        sweep_all(worker);
    while (worker_rest(worker, SWEEP_EVERY));
}
