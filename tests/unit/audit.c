/* The audit trail, in states that a test from outside cannot bring about. */
#include "tests/unit/install.h"

#include "core/diagnosis/runs.h"
#include "core/keys.h"
#include "tests/unit/tamper.h"

static void an_act_that_cannot_be_recorded_is_not_done(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct key_order order = {.role = "admin", .ttl = TTL_UNSET};
    struct key key = {0};

    assert_succeeds(key_create(scope, &order, &key));
    tamper(scope,
           "CREATE TRIGGER jam BEFORE INSERT ON audit BEGIN SELECT raise(ABORT, 'jam'); END");
    assert_non_null(
        key_revoke(scope_new(scope, scope->config, scope->store), id_format(scope, key.id)));
    assert_non_null(
        key_create(scope_new(scope, scope->config, scope->store), &order, &(struct key){0}));
    assert_string_equal(ask(scope, "SELECT group_concat(printf('%016x', id)) FROM keys"),
                        id_format(scope, key.id));
}

static void a_cancel_and_a_retry_are_recorded_once_however_often_asked_for(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct run_order order = {.subject = {.from = "2026-01-01", .to = "2026-01-02"}};
    struct run run = {0};

    assert_succeeds(run_create(scope, &(struct run_caller){0}, &order, &run));

    const char *id = id_format(scope, run.id);

    for (int round = 0; round < 2; round++) {
        assert_succeeds(run_cancel(scope, id, &run));
        assert_succeeds(run_retry(scope, &(struct run_caller){0}, id, &run));
    }
    assert_string_equal(ask(scope, "SELECT group_concat(action, ' ') FROM audit NOT INDEXED"),
                        "diagnosis.requested diagnosis.cancelled diagnosis.retried");
    assert_string_equal(ask(scope, "SELECT max(details ->> 'retry_of') FROM audit"), id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_act_that_cannot_be_recorded_is_not_done),
        TEST(a_cancel_and_a_retry_are_recorded_once_however_often_asked_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
