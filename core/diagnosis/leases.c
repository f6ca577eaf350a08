#include "core/diagnosis/leases.h"

#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/diagnosis/endings.h"
#include "core/diagnosis/trail.h"
#include "sql/store.h"

static bool find_abandoned(struct scope *scope, int64_t worker_id, int64_t *id)
{
    return store_get(scope, Q_lease_find_abandoned, IN(worker_id, scope->now), OUT(id));
}

static bool find_overdue(struct scope *scope, int64_t worker_id, int64_t *id)
{
    (void)worker_id;
    return store_get(scope, Q_lease_find_overdue, IN(scope->now), OUT(id));
}

static bool find_queued(struct scope *scope, int64_t worker_id, int64_t *id)
{
    return store_get(scope, Q_lease_find_queued, IN(worker_id, scope->config->run_concurrency),
                     OUT(id));
}

static void claim(struct scope *scope, int64_t worker_id, const struct run *run)
{
    struct json *data = json_object(scope);
    int64_t starts = 0;

    store_get(scope, Q_trail_count_starts, IN(run->id), OUT(&starts));
    JSON_SET(data, "worker", id_format(data, worker_id));
    JSON_SET(data, "resumed", (bool)(starts > 0));
    trail_record(scope, run->id,
                 &(struct event){.key = text_format(scope, "started:%d", (int)starts + 1),
                                 .type = "started",
                                 .data = data});
    store_run(scope, Q_lease_take,
              IN(run->id, worker_id, scope->now, scope->now + scope->config->run_lease));
}

/* A call that was started and never recorded may have been billed, so repeating it is the admin's
 * decision. */
static void take_over(struct scope *scope, int64_t worker_id, const struct run *run)
{
    if (run->in_flight)
        end_as_failed(scope, run, "ambiguous_step_outcome",
                      "The worker stopped during a call to the model, so the call's outcome is "
                      "unknown and it was not repeated. A retry is safe: it keeps the finished "
                      "steps, and makes that call again.");
    else
        claim(scope, worker_id, run);
}

static void expire(struct scope *scope, int64_t worker_id, const struct run *run)
{
    (void)worker_id;
    end_as_failed(scope, run, "deadline_exceeded",
                  "The run did not finish before its deadline. A retry keeps its finished steps; "
                  "diagnoses.deadline sets the time allowed.");
}

static const struct chore {
    bool (*find)(struct scope *scope, int64_t worker_id, int64_t *id);
    void (*handle)(struct scope *scope, int64_t worker_id, const struct run *run);
} chores[] = {
    {find_abandoned, take_over},
    {find_overdue, expire},
    {find_queued, claim},
};

static const struct problem *do_chore(struct scope *scope, int64_t worker_id,
                                      const struct chore *chore)
{
    struct run run;

    for (int64_t id = 0; chore->find(scope, worker_id, &id);) {
        TRY(run_load(scope, id, &run));
        chore->handle(scope, worker_id, &run);
    }
    return NULL;
}

/* Looks before it locks, since there is usually nothing to do. A claim needs no sync, but a run
 * that has been seen to fail must stay so. */
const struct problem *leases_collect(struct scope *scope, int64_t worker_id)
{
    for (size_t i = 0; i < COUNT(chores); i++) {
        int64_t id;

        if (!chores[i].find(scope, worker_id, &id))
            continue;
        TRY(chores[i].handle == claim ? store_begin_unsynced(scope) : store_begin(scope));
        TRY(store_end(scope, do_chore(scope, worker_id, &chores[i])));
    }
    return store_outcome(scope, NULL);
}

int64_t lease_find_ready(struct scope *scope, int64_t worker_id)
{
    int64_t id = 0;

    store_get(scope, Q_lease_find_ready, IN(worker_id, scope->now), OUT(&id));
    return id;
}

bool lease_is_held(struct scope *scope, int64_t worker_id, int64_t run_id, const char *in_flight)
{
    return store_get(scope, Q_lease_is_held, IN(run_id, worker_id, in_flight), NULL);
}

const struct problem *lease_check(struct scope *scope, int64_t worker_id, const char *in_flight,
                                  struct run *run)
{
    if (!lease_is_held(scope, worker_id, run->id, in_flight))
        return problem_new(scope, PROBLEM_CONFLICT, "lease_lost",
                           "The run has ended, or another worker has taken it over.");
    return run_load(scope, run->id, run);
}

const struct problem *leases_renew(struct scope *scope, int64_t worker_id)
{
    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_lease_renew,
              IN(worker_id, scope->now, scope->now + scope->config->run_lease));
    store_run(scope, Q_worker_sighting_set, IN(scope->now));
    return store_end(scope, NULL);
}

const struct problem *leases_follow_clock(struct scope *scope, int64_t worker_id, int64_t step)
{
    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_lease_shift, IN(worker_id, step, scope->now));
    return store_end(scope, leases_renew(scope, worker_id));
}

const struct problem *leases_release(struct scope *scope, int64_t worker_id)
{
    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_lease_release_idle, IN(worker_id));
    return store_end(scope, NULL);
}
