/* Runs in a real store, at times and in states that a test from outside cannot bring about. */
#include "tests/unit/install.h"

#include "core/base/clock.h"
#include "core/diagnosis/leases.h"
#include "core/diagnosis/steps.h"
#include "core/diagnosis/trail.h"
#include "tests/unit/tamper.h"

static const struct stepper first = {.worker_id = 1};
static const struct stepper second = {.worker_id = 2};

static struct run reload(struct scope *scope, int64_t id)
{
    struct run run = {0};

    assert_succeeds(run_load(scope, id, &run));
    return run;
}

/* A run that the first worker holds. */
static int64_t start_run(struct scope *scope)
{
    struct run_order order = {
        .subject = {.from = "2026-01-01T00:00:00Z", .to = "2026-01-01T01:00:00Z"}};
    struct run run = {0};

    assert_succeeds(run_create(scope, &(struct run_caller){0}, &order, &run));
    assert_succeeds(leases_collect(scope, first.worker_id));
    return run.id;
}

static const struct problem *take(struct scope *scope, const struct stepper *stepper, int64_t id)
{
    return step_take(scope, stepper, id, &(struct call *){NULL});
}

static struct trail whole_trail(struct scope *scope, int64_t id)
{
    struct trail trail = {0};

    assert_succeeds(trail_since(scope, id, 0, &trail));
    return trail;
}

static struct budget budget_at(struct scope *scope, int64_t time)
{
    scope->now = time;
    return budget_get(scope);
}

static void a_call_across_midnight_is_settled_on_the_day_that_it_reserved(void **state)
{
    struct scope *scope = new_install(*state, "diagnoses.daily_tokens=1000");
    const int64_t midnight = 20000 * DAY_MS;
    int64_t id = start_run(scope);
    struct budget raised;

    assert_succeeds(store_begin(scope));
    scope->now = midnight - 1;
    assert_succeeds(budget_raise(scope, 5000, &raised));
    assert_false(budget_reserve(scope, id, "call", (struct usage){.input = 1, .output = 5000}));
    assert_true(budget_reserve(scope, id, "call", (struct usage){.input = 700, .output = 4000}));
    assert_int_equal(budget_at(scope, midnight - 1).reserved, 4700);
    assert_int_equal(budget_at(scope, midnight).reserved, 0);
    budget_settle(scope, id, NULL);

    struct budget before = budget_at(scope, midnight - 1);
    struct budget after = budget_at(scope, midnight);

    assert_true(before.used == 700 && before.reserved == 0 && before.limit == 5000);
    assert_true(after.used == 0 && after.reserved == 0 && after.limit == 1000);
    assert_succeeds(store_end(scope, NULL));
}

static void a_run_is_taken_over_only_when_its_lease_ends_and_then_for_good(void **state)
{
    struct scope *scope = new_install(*state, "diagnoses.lease=1 h");
    int64_t id = start_run(scope);

    assert_succeeds(leases_collect(scope, second.worker_id));
    assert_refuses(take(scope, &second, id), "another worker");
    tamper(scope, "UPDATE runs SET lease_until = 1");
    assert_succeeds(leases_collect(scope, second.worker_id));

    size_t events = whole_trail(scope, id).count;

    assert_succeeds(leases_renew(scope, first.worker_id));
    assert_succeeds(leases_release(scope, first.worker_id));
    assert_refuses(take(scope, &first, id), "another worker");
    assert_int_equal(whole_trail(scope, id).count, events);
    assert_succeeds(take(scope, &second, id));
    assert_string_equal(whole_trail(scope, id).events[events].key, "digest");
}

static void evidence_that_cannot_be_read_is_retried_and_then_named(void **state)
{
    struct scope *scope = new_install(*state, "diagnoses.retry_delay=1 s");
    int64_t id = start_run(scope);

    tamper(scope, "DROP TABLE error_counts");
    for (int attempt = 1; attempt <= 3; attempt++) {
        assert_succeeds(take(scope, &first, id));
        assert_string_equal(reload(scope, id).phase, "waiting_to_retry");
        assert_int_equal(lease_find_ready(scope, first.worker_id), 0);
    }
    assert_succeeds(take(scope, &first, id));
    assert_string_equal(reload(scope, id).error_code, "evidence_failed");

    struct trail trail = whole_trail(scope, id);

    assert_non_null(trail_find(&trail, "digest/failure:4"));
}

static void a_damaged_trail_fails_its_own_run_and_no_more(void **state)
{
    struct scope *scope = new_install(*state, "diagnoses.lease=1 h");
    int64_t id = start_run(scope);

    assert_succeeds(take(scope, &first, id));
    tamper(scope, "UPDATE run_events SET data = '{' WHERE key = 'digest'");
    assert_succeeds(take(scope, &first, id));
    assert_string_equal(reload(scope, id).error_code, "trail_unreadable");
    assert_int_equal(lease_find_ready(scope, first.worker_id), 0);
}

static void only_runs_that_finished_long_ago_are_swept(void **state)
{
    struct scope *scope = new_install(*state, "diagnoses.retention=1 d");
    int64_t old = start_run(scope);
    int64_t recent = start_run(scope);
    int64_t running = start_run(scope);
    struct run run;

    assert_succeeds(run_cancel(scope, id_format(scope, old), &run));
    tamper(scope, "UPDATE runs SET created_at = 1, finished_at = finished_at - 86400001");
    assert_succeeds(run_cancel(scope, id_format(scope, recent), &run));
    assert_succeeds(run_sweep(scope));
    assert_refuses(run_load(scope, old, &run), "no such diagnosis");
    assert_int_equal(whole_trail(scope, old).count, 0);
    assert_string_equal(reload(scope, recent).status, "cancelled");
    assert_string_equal(reload(scope, running).status, "running");
}

static void a_step_taken_before_the_new_clock_is_noticed_does_not_stall_the_run(void **state)
{
    struct scope *scope = new_install(*state, "diagnoses.lease=10 s");
    int64_t id = start_run(scope);

    assert_succeeds(take(scope, &first, id));
    assert_true(reload(scope, id).wake_at > scope->now - MINUTE_MS);
    assert_succeeds(leases_follow_clock(scope, first.worker_id, HOUR_MS));
    assert_int_equal(lease_find_ready(scope, first.worker_id), id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_call_across_midnight_is_settled_on_the_day_that_it_reserved),
        TEST(a_run_is_taken_over_only_when_its_lease_ends_and_then_for_good),
        TEST(evidence_that_cannot_be_read_is_retried_and_then_named),
        TEST(a_damaged_trail_fails_its_own_run_and_no_more),
        TEST(a_step_taken_before_the_new_clock_is_noticed_does_not_stall_the_run),
        TEST(only_runs_that_finished_long_ago_are_swept),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
