/* Intake in a process that is killed. */
#include <signal.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/errors/groups.h"
#include "core/errors/times.h"
#include "sql/store.h"
#include "tests/unit/errors_fixture.h"

/* The starts and ends of SQL statements that the child has yet to live through. */
static int steps_left;

static int take_step(unsigned event, void *state, void *statement, void *detail)
{
    (void)event;
    (void)state;
    (void)statement;
    (void)detail;
    return --steps_left ? 0 : raise(SIGKILL);
}

static int watch_steps(sqlite3 *db, char **error, const sqlite3_api_routines *api)
{
    (void)error;
    (void)api;
    return sqlite3_trace_v2(db, SQLITE_TRACE_STMT | SQLITE_TRACE_PROFILE, take_step, NULL);
}

static struct intake_order order_of(struct scope *scope, int count, const char *idempotency_key)
{
    static const struct key admin = {.role = ROLE_ADMIN};
    struct error_batch *batch = NEW(scope, struct error_batch);
    struct buffer lines = {.ctx = scope};

    for (int i = 0; i < count; i++)
        buffer_add_text(
            &lines, text_format(scope, "{\"msg\":\"job %d %s\"}\n", i, i % 2 ? "failed" : "hung"));

    struct bytes body = bytes_of(buffer_text(&lines));

    assert_succeeds(error_batch_read(scope, body, batch));
    return (struct intake_order){&admin, batch, idempotency_key, body};
}

/* Returns false if the child finished in fewer steps. No connection may cross a fork. */
static bool store_until_killed(struct scope *scope, const struct intake_order *order, int steps)
{
    const char *folder = scope->config->data_dir;
    const int64_t *ids;
    int status;

    talloc_free(scope->store);

    pid_t child = fork();

    if (!child) {
        steps_left = steps;
        sqlite3_auto_extension((void (*)(void))watch_steps);
        _exit(store_open(scope, folder, STORE_READ_WRITE, &scope->store) ||
              intake_store(scope, order, &ids));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    assert_succeeds(store_open(scope, folder, STORE_READ_WRITE, &scope->store));
    return status != 0;
}

/* The number of errors, on which the rows, the search index, the counts and the groups agree. */
static int64_t stored(struct scope *scope)
{
    struct error_filter filter = {.window = {0, LATEST_TIME}};
    int64_t counted = counts_read(scope, &filter).by_level[LEVEL_ERROR];
    int64_t kept = 0;
    struct errors errors;

    store_get(scope, Q_error_total, NULL, OUT(&kept));
    assert_int_equal(kept, counted);
    for (int searching = 0; searching < 2; searching++) {
        filter.words = searching ? "job" : NULL;
        assert_succeeds(error_list(scope, &filter, &(struct page){.limit = INT32_MAX}, &errors));
        assert_int_equal(errors.count, counted);
    }
    return counted;
}

static void a_kill_at_any_statement_leaves_all_of_a_batch_or_none(void **state)
{
    struct intake_order order = order_of(*state, 3, NULL);
    int64_t before = 0;
    int left_none = 0;
    int left_all = 0;

    for (int steps = 1; store_until_killed(*state, &order, steps); steps++) {
        int64_t added = stored(*state) - before;

        assert_true(added == 0 || added == 3);
        left_none += !added;
        left_all += !!added;
        before += added;
    }
    assert_true(left_none > 20 && left_all > 0);
    assert_int_equal(stored(*state), before + 3);
}

static void a_large_batch_is_left_in_whole_parts_and_a_retry_adds_the_rest(void **state)
{
    struct intake_order order = order_of(*state, 2500, "batch-1");
    int left_some = 0;

    for (int steps = 500; store_until_killed(*state, &order, steps); steps += steps / 2) {
        int64_t count = stored(*state);

        assert_true(count % 1000 == 0 || count == 2500);
        left_some += count > 0 && count < 2500;
    }
    assert_true(left_some > 0);
    assert_int_equal(stored(*state), 2500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_kill_at_any_statement_leaves_all_of_a_batch_or_none,
                                        open_scope, close_scope),
        cmocka_unit_test_setup_teardown(
            a_large_batch_is_left_in_whole_parts_and_a_retry_adds_the_rest, open_scope,
            close_scope),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
