/* Times, counts and retention. */
#include <inttypes.h>

#include "core/errors/groups.h"
#include "core/errors/retention.h"
#include "core/errors/times.h"
#include "tests/unit/errors_fixture.h"

#define MOMENT INT64_C(1772373900000) /* 2026-03-01T14:05:00Z */

static const struct error_filter everything = {.window = {0, LATEST_TIME}};

static void every_spelling_of_a_time_gives_the_same_moment(void **state)
{
    static const char *const whole[] = {
        "2026-03-01T14:05:00Z",
        "2026-03-01t14:05:00z",
        " 2026-03-01 14:05 ",
        "2026/03/01 14:05:00",
        "2026-03-01T15:05:00+01:00",
        "2026-03-01T08:35:00-0530",
        "2026-03-01 16:05:00+02",
        "2026-03-01 15:05:00 +0100 CET",
        "2026-03-01 14:05:00 UTC",
        "Sun, 01 Mar 2026 14:05:00 GMT",
        "01/Mar/2026:14:05:00 +0000",
        "March 1, 2026 2:05 PM",
        "2026-03-01T15:05+01:00[Europe/Paris]",
        "Sun Mar 01 2026 15:05:00 GMT+0100 (Central European Standard Time)",
        "Sun Mar  1 14:05:00 2026",
        "Sun Mar  1 14:05:00 UTC 2026",
        "20260301T140500Z",
        "01.03.2026 14:05",
        "2026.03.01 14:05",
        "1772373900",
    };
    static const char *const fractions[] = {
        "2026-03-01T14:05:00.123456789Z",
        "2026-03-01 14:05:00,123",
        "1772373900.123",
        "1772373900123",
        "1772373900123456",
        "1772373900123456789",
    };
    static const char *const refused[] = {
        "",
        "soon",
        "2026-02-30T00:00:00Z",
        "2026-03-01T25:00:00Z",
        "01/02/2026",
        "01/02/03",
        "12",
        "nan",
        "2026-03-01 14:05:00 EST",
        "1969-12-31T00:00:00Z",
        "9999-01-01T00:00:00Z",
        "1e400",
        "0x65000000",
        "26.03.01",
    };
    int64_t time;

    (void)state;
    for (size_t i = 0; i < COUNT(whole); i++)
        if (!time_parse(whole[i], &time) || time != MOMENT)
            fail_msg("%s", whole[i]);
    for (size_t i = 0; i < COUNT(fractions); i++)
        if (!time_parse(fractions[i], &time) || time != MOMENT + 123)
            fail_msg("%s", fractions[i]);
    for (size_t i = 0; i < COUNT(refused); i++)
        if (time_parse(refused[i], &time))
            fail_msg("%s", refused[i]);
}

static void a_formatted_time_reads_back(void **state)
{
    for (int round = 0; round < 2000; round++) {
        int64_t time = (int64_t)random_below(INT32_MAX) * 4093 % LATEST_TIME;
        int64_t read = -1;

        assert_true(time_parse(clock_format(*state, time), &read));
        assert_int_equal(read, time);
    }
}

/* Near the moment at every scale, from milliseconds to days. */
static int64_t random_time(void)
{
    int64_t reach = INT64_C(1) << (random_below(29) + 1);

    return MOMENT + (int64_t)random_below((size_t)reach) - reach / 2;
}

static void counts_are_exact_in_any_window(void **state)
{
    struct buffer lines = {.ctx = *state};
    int64_t times[3000];

    for (size_t i = 0; i < COUNT(times); i++) {
        times[i] = random_time();
        buffer_add_format(
            &lines, "{\"msg\":\"x\",\"fingerprint\":%zu,\"env\":\"e%zu\",\"time\":%" PRId64 "}\n",
            i % 70, i % 2, times[i]);
    }
    ingest(*state, lines.data);
    for (int round = 0; round < 300; round++) {
        struct error_filter filter = {.window = {random_time(), random_time()},
                                      .environment = round % 2 ? "e0" : NULL};
        struct tallies tallies = counts_read(*state, &filter);
        int64_t expected = 0;

        for (size_t i = 0; i < COUNT(times); i += filter.environment ? 2 : 1)
            expected += times[i] >= filter.window.from && times[i] <= filter.window.to;
        assert_int_equal(tallies.by_level[LEVEL_ERROR], expected);
        for (size_t i = 0; i < tallies.count; i++)
            expected -= tallies.items[i].count;
        assert_int_equal(expected, 0);
    }
}

static const int64_t *repeat(struct scope *scope, const char *message, int count)
{
    struct buffer lines = {.ctx = scope};

    for (int i = 0; i < count; i++)
        buffer_add_format(&lines, "{\"message\":\"%s\"}\n", message);
    return ingest(scope, lines.data);
}

static size_t found(struct scope *scope, const char *words)
{
    struct error_filter filter = everything;
    struct errors errors;

    filter.words = words;
    assert_succeeds(error_list(scope, &filter, &(struct page){.limit = INT32_MAX}, &errors));
    return errors.count;
}

static void sweep(struct scope *scope, int64_t max_rows, int64_t now)
{
    ((struct config *)scope->config)->errors_max_rows = max_rows;
    for (bool more = true; more;) {
        scope->now = now;
        assert_succeeds(retention_sweep(scope, &more));
    }
}

static void a_flood_evicts_only_its_own_oldest_rows_and_keeps_its_count(void **state)
{
    struct scope *scope = *state;
    struct error error;

    repeat(scope, "rare", 3);
    repeat(scope, "common", 40);

    const int64_t *flood = repeat(scope, "flood", 2000);

    sweep(scope, 143, clock_now());
    assert_int_equal(found(scope, "rare"), 3);
    assert_int_equal(found(scope, "common"), 40);
    assert_int_equal(found(scope, "flood"), 100);
    assert_false(error_find(scope, flood[1899], &error));
    assert_true(error_find(scope, flood[1900], &error));
    assert_int_equal(counts_read(scope, &everything).by_level[LEVEL_ERROR], 2043);

    sweep(scope, 23, clock_now());
    assert_int_equal(found(scope, "rare"), 3);
    assert_int_equal(found(scope, "common"), 10);
    assert_int_equal(found(scope, NULL), 23);

    sweep(scope, 2, clock_now());
    assert_int_equal(found(scope, NULL), 2);
}

static void errors_go_thirty_days_after_they_arrive_with_their_groups_and_counts(void **state)
{
    struct scope *scope = *state;
    int64_t id = *ingest(scope, "{\"message\":\"late\",\"timestamp\":\"2020-01-01T00:00:00Z\"}");
    struct error error;
    struct group group;

    sweep(scope, 100, clock_now() + 29 * DAY_MS);
    assert_true(error_find(scope, id, &error));
    assert_int_equal(counts_read(scope, &everything).count, 1);

    sweep(scope, 100, clock_now() + 31 * DAY_MS);
    assert_false(group_find(scope, error.group_id, &group));
    assert_int_equal(found(scope, NULL), 0);
    assert_int_equal(counts_read(scope, &everything).count, 0);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, open_scope, close_scope)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_time_gives_the_same_moment),
        WITH_STORE(a_formatted_time_reads_back),
        WITH_STORE(counts_are_exact_in_any_window),
        WITH_STORE(a_flood_evicts_only_its_own_oldest_rows_and_keeps_its_count),
        WITH_STORE(errors_go_thirty_days_after_they_arrive_with_their_groups_and_counts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
