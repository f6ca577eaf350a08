/* The worker's duty of running diagnoses. It has three threads, so that none waits for another's
 * slow work: one takes steps, one carries the calls to the model, and one renews the leases. */
#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/leases.h"
#include "core/diagnosis/steps.h"
#include "core/signals.h"
#include "core/worker/worker.h"
#include "sql/store.h"

enum {
    HEARTBEATS_A_LEASE = 5,
    LOOK_EVERY_MS = 200,
    TROUBLE_PAUSE_MS = 1000,
    STOPPING_POLL_MS = 10,
    MOST_STOPPING_TROUBLES = 5,
    LEAST_CLOCK_STEP_MS = 500,
};

struct runner {
    struct worker *worker;
    const struct config *config;
    struct stepper stepper;
    struct store *steps_store;
    struct store *heartbeat_store;
    struct calls *calls;     /* NULL without a model */
    struct call *unrecorded; /* has ended, and is kept until the store takes its outcome */
    int64_t clock_offset;    /* of the wall clock from the steady one */
    int64_t collect_from;    /* on the steady clock */
    atomic_bool finished;
};

static int64_t heartbeat_interval(const struct config *config)
{
    int64_t lease = config->run_lease < MINUTE_MS ? config->run_lease : MINUTE_MS;

    return lease / HEARTBEATS_A_LEASE + 1;
}

/* Losing a run, to a cancel or to another worker, is no trouble. */
static const struct problem *unless_lost(const struct problem *problem)
{
    return problem && problem->kind == PROBLEM_CONFLICT ? NULL : problem;
}

/* Reads again if the thread was held up between the two clocks. */
static int64_t clock_offset(void)
{
    for (;;) {
        int64_t steady = clock_steady();
        int64_t offset = clock_now() - steady;

        if (clock_steady() - steady < LEAST_CLOCK_STEP_MS / 4)
            return offset;
    }
}

/* After a step of the clock, other workers get a lease's time to notice it too, before their runs
 * are judged abandoned or overdue. */
static const struct problem *follow_clock(struct runner *runner, struct scope *scope)
{
    int64_t step = clock_offset() - runner->clock_offset;

    if (llabs(step) >= LEAST_CLOCK_STEP_MS) {
        TRY(leases_follow_clock(scope, runner->stepper.worker_id, step));
        runner->collect_from = clock_steady() + runner->config->run_lease;
    }
    runner->clock_offset += step;
    return NULL;
}

/* Does one thing, and sets `idle` if there was nothing. Replies come first: they are paid for. */
static const struct problem *work_once(struct runner *runner, struct scope *scope, bool stopping,
                                       bool *idle)
{
    int64_t worker_id = runner->stepper.worker_id;
    struct call *call = NULL;

    TRY(follow_clock(runner, scope));
    if (runner->calls && !runner->unrecorded)
        runner->unrecorded = calls_take(runner->calls);
    if (runner->unrecorded) {
        TRY(unless_lost(step_record_call(scope, &runner->stepper, runner->unrecorded)));
        TALLOC_FREE(runner->unrecorded);
        return NULL;
    }
    if (stopping)
        TRY(leases_release(scope, worker_id));
    else if (clock_steady() >= runner->collect_from)
        TRY(leases_collect(scope, worker_id));

    int64_t run_id = lease_find_ready(scope, worker_id);

    *idle = !run_id;
    if (run_id)
        TRY(unless_lost(step_take(scope, &runner->stepper, run_id, &call)));
    if (call)
        calls_add(runner->calls, call);
    return store_outcome(scope, NULL);
}

/* A worker that is told to stop lets its calls end. If it cannot record them it gives up, and
 * leaves them to be found as if it had crashed. */
static void *take_steps(void *argument)
{
    struct runner *runner = argument;
    int64_t interval = heartbeat_interval(runner->config);
    int troubles = 0;

    pthread_setname_np(pthread_self(), "steps");
    while (!runner->finished) {
        uint32_t seen = signal_read(runner->config, RUNS_TOPIC);
        struct scope *scope = scope_new(NULL, runner->config, runner->steps_store);
        bool stopping = worker_is_stopping(runner->worker);
        bool idle = false;
        const struct problem *problem = work_once(runner, scope, stopping, &idle);

        if (problem) {
            problem_log(problem);
            clock_sleep(TROUBLE_PAUSE_MS);
            if (stopping && ++troubles == MOST_STOPPING_TROUBLES)
                _Exit(EXIT_FAILURE);
        }
        talloc_free(scope);
        if (idle && stopping && (!runner->calls || calls_are_done(runner->calls)))
            runner->finished = true;
        else if (idle)
            signal_wait(runner->config, RUNS_TOPIC, seen,
                        interval < LOOK_EVERY_MS ? interval : LOOK_EVERY_MS);
    }
    return NULL;
}

static void beat(struct runner *runner)
{
    struct scope *scope = scope_new(NULL, runner->config, runner->heartbeat_store);
    const struct problem *problem = leases_renew(scope, runner->stepper.worker_id);

    if (problem)
        problem_log(problem);
    talloc_free(scope);
}

static void keep_beating(struct runner *runner)
{
    int64_t interval = heartbeat_interval(runner->config);

    do
        beat(runner);
    while (worker_rest(runner->worker, interval));
    signal_raise(runner->config, RUNS_TOPIC);
    for (int64_t due = 0; !runner->finished; clock_sleep(STOPPING_POLL_MS)) {
        if (clock_steady() >= due) {
            beat(runner);
            due = clock_steady() + interval;
        }
    }
}

static const struct problem *run_until_stopped(const void *ctx, struct runner *runner)
{
    const char *folder = runner->config->data_dir;
    struct store *calls_store;
    pthread_t steps;

    TRY(store_open(ctx, folder, STORE_READ_WRITE, &runner->steps_store));
    TRY(store_open(ctx, folder, STORE_READ_WRITE, &runner->heartbeat_store));
    if (runner->stepper.model) {
        TRY(store_open(ctx, folder, STORE_READ_ONLY, &calls_store));
        runner->calls = calls_start(ctx, runner->config, calls_store, runner->stepper.model,
                                    runner->stepper.worker_id);
    }
    if (pthread_create(&steps, NULL, take_steps, runner) != 0)
        abort();
    keep_beating(runner);
    pthread_join(steps, NULL);
    TALLOC_FREE(runner->calls);
    return NULL;
}

void duty_diagnose(struct worker *worker)
{
    struct runner runner = {.worker = worker, .config = worker_config(worker)};
    uint64_t random;

    runner.clock_offset = clock_offset();
    randombytes_buf(&random, sizeof(random));
    runner.stepper = (struct stepper){(int64_t)(random >> 1 | 1), worker_model(worker)};
    do {
        void *ctx = must(talloc_new(NULL));
        const struct problem *problem = run_until_stopped(ctx, &runner);

        if (problem)
            problem_log(problem);
        talloc_free(ctx);
    } while (worker_rest(worker, TROUBLE_PAUSE_MS));
}
