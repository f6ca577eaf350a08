#include "tests/unit/install.h"

#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/rates.h"

static void an_allowance_is_earned_back_evenly(void **state)
{
    struct scope *scope = new_install(*state, "limits.run_js_per_minute=6000");
    int64_t start = clock_steady();

    assert_succeeds(rate_spend(scope, RATE_RUN_JS, "even", 6000));
    for (int calls = 0; calls < 10; clock_sleep(1))
        calls += !rate_spend(scope, RATE_RUN_JS, "even", 1);
    assert_true(clock_steady() - start >= 100);
}

static void a_check_and_a_refusal_cost_nothing(void **state)
{
    struct scope *scope = new_install(*state, "limits.run_js_per_minute=2");

    assert_succeeds(rate_check(scope, RATE_RUN_JS, "free", 2));
    assert_succeeds(rate_spend(scope, RATE_RUN_JS, "free", 1));
    assert_refuses(rate_spend(scope, RATE_RUN_JS, "free", 2), "The limit is 2 run_js calls");
    assert_succeeds(rate_spend(scope, RATE_RUN_JS, "free", 1));
}

static void a_crowd_neither_frees_a_subject_at_its_limit_nor_is_refused(void **state)
{
    struct scope *scope = new_install(*state, "limits.run_js_per_minute=2");

    assert_succeeds(rate_spend(scope, RATE_RUN_JS, "greedy", 2));
    for (int round = 0; round < ROUNDS; round++)
        assert_succeeds(rate_spend(scope, RATE_RUN_JS, text_format(scope, "%d", round), 1));
    assert_refuses(rate_spend(scope, RATE_RUN_JS, "greedy", 2), "The limit");
}

static void processes_share_one_allowance(void **state)
{
    struct scope *scope = new_install(*state, "limits.console_per_minute=200");
    int64_t start = clock_steady();
    int passed = 0;

    assert_succeeds(rate_check(scope, RATE_CONSOLE, "shared", 1));
    for (int child = 0; child < 8; child++) {
        if (fork() == 0) {
            for (int round = 0; round < 100; round++)
                passed += !rate_spend(scope, RATE_CONSOLE, "shared", 1);
            _exit(passed);
        }
    }
    for (int status; wait(&status) > 0;)
        passed += WEXITSTATUS(status);
    assert_in_range(passed, 200, 200 + (clock_steady() - start) * 200 / MINUTE_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_allowance_is_earned_back_evenly),
        TEST(a_check_and_a_refusal_cost_nothing),
        TEST(a_crowd_neither_frees_a_subject_at_its_limit_nor_is_refused),
        TEST(processes_share_one_allowance),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
