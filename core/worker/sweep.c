#include "core/worker/sweep.h"

#include "core/audit.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/vitals.h"
#include "core/diagnosis/runs.h"
#include "core/errors/retention.h"
#include "core/history.h"
#include "core/operate/shrink.h"
#include "core/preview/links.h"
#include "core/preview/ports.h"
#include "core/preview/rotation.h"
#include "core/sessions.h"
#include "core/spool.h"
#include "core/worker/worker.h"
#include "sql/store.h"

#define SWEEP_EVERY (30 * SECOND_MS)

/* What holds on to something comes before it: a link keeps a rev, and a rev keeps versions. */
sweeper *const sweeps[] = {
    session_sweep, key_sweep,     link_sweep,    rotation_sweep, port_sweep,
    history_sweep, content_sweep, project_sweep, run_sweep,      audit_sweep,
    shrink_sweep,  spool_sweep,   NULL,
};

/* Goes on until the errors are within their limits, or the other sweeps are due. Returns false if
 * there is more to do. */
static bool sweep_errors(struct worker *worker, struct store *store)
{
    int64_t deadline = clock_steady() + SWEEP_EVERY;
    bool more = true;

    while (more && clock_steady() < deadline && !worker_is_stopping(worker)) {
        struct scope *scope = scope_new(store, worker_config(worker), store);
        const struct problem *problem = retention_sweep(scope, &more);

        if (problem) {
            problem_log(problem);
            more = false;
        }
        talloc_free(scope);
    }
    return !more;
}

/* Returns how long to rest. */
static int64_t sweep_all(struct worker *worker)
{
    const struct config *config = worker_config(worker);
    void *ctx = must(talloc_new(NULL));
    struct store *store = NULL;
    const struct problem *unopened = store_open(ctx, config->data_dir, STORE_READ_WRITE, &store);

    if (unopened)
        problem_log(unopened);
    for (size_t i = 0; store && sweeps[i] && !worker_is_stopping(worker); i++) {
        struct scope *scope = scope_new(ctx, config, store);
        const struct problem *problem = sweeps[i](scope);

        if (problem)
            problem_log(problem);
        talloc_free(scope);
    }

    bool finished = !store || sweep_errors(worker, store);

    if (store)
        vitals->swept_at = clock_now();
    talloc_free(ctx);
    return finished ? SWEEP_EVERY : 0;
}

void duty_sweep(struct worker *worker)
{
    while (worker_rest(worker, sweep_all(worker)))
        continue;
}
