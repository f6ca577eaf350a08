#include <inttypes.h>

#include "core/diagnosis/evidence.h"
#include "core/diagnosis/redact.h"
#include "tests/unit/errors_fixture.h"

#define MOMENT INT64_C(1772373900000) /* 2026-03-01T14:05:00Z */

static struct subject subject;
static const char *outside_id;

/* Spreads `count` errors evenly over `minutes`, from `start` minutes after the moment. */
static const int64_t *happen(struct scope *scope, const char *members, int count, int start,
                             int minutes)
{
    struct buffer lines = {.ctx = scope};

    for (int i = 0; i < count; i++)
        buffer_add_format(&lines, "{%s,\"time\":%" PRId64 "}\n", members,
                          MOMENT + start * MINUTE_MS + i * minutes * MINUTE_MS / count);
    return ingest(scope, lines.data);
}

static int stage_incident(void **state)
{
    open_scope(state);

    struct scope *scope = *state;
    struct buffer stack = {.ctx = scope};

    for (int i = 0; i < 300; i++)
        buffer_add_format(&stack, "\\n    at step%d (/app/\\\"é\\\".js:1:1)", i);
    outside_id = id_format(scope, *happen(scope, "\"msg\":\"cache missed\"", 1200, -45, 60));
    happen(scope, "\"msg\":\"pool timed out\"", 3, -40, 10);
    happen(scope, "\"msg\":\"pool timed out\"", 60, -2, 10);
    happen(scope, "\"msg\":\"disk full on 10.1.2.3\",\"source\":\"db\"", 2, -5, 1);
    happen(scope, "\"msg\":\"deployed\",\"level\":\"info\",\"trace_id\":\"t1\"", 1, -6, 1);

    const int64_t *chosen =
        happen(scope,
               CONCAT(scope, "\"msg\":\"no cart for ann@example.com\",\"ip\":\"10.1.2.3\",",
                      "\"stack\":\"TypeError: x", stack.data, "\""),
               1, 0, 1);

    assert_succeeds(evidence_resolve(
        scope, &(struct subject_order){.error_id = id_format(scope, *chosen)}, &subject));
    return 0;
}

static const struct json *run(struct scope *scope, const char *tool, const char *arguments,
                              size_t budget)
{
    const struct json *result = NULL;

    assert_succeeds(evidence_run(scope, &subject, tool, parsed(scope, arguments), budget, &result));
    return result;
}

/* One member of each row, with | between. */
static const char *column(const void *ctx, const struct json *result, const char *list,
                          const char *name)
{
    const struct json *rows = json_get(result, list);
    struct texts values = {0};

    for (size_t i = 0; i < rows->count; i++) {
        const struct json *row = rows->members[i].value;
        const char *text = json_get_text(row, name);

        APPEND(ctx, values.items, values.count,
               text ? text : json_encode(ctx, json_get(row, name)).data);
    }
    return texts_join(ctx, values, "|");
}

static void a_subject_resolves_to_its_window(void **state)
{
    struct subject_order by_group = {.group_id = id_format(*state, subject.group_id)};
    struct subject_order day = {.from = "2026-03-01T00:00:00Z", .to = "2026-03-02T00:00:00Z"};
    struct subject other;

    assert_int_equal(subject.from, MOMENT - 15 * MINUTE_MS);
    assert_int_equal(subject.to, MOMENT + 15 * MINUTE_MS);
    assert_succeeds(evidence_resolve(*state, &by_group, &other));
    assert_memory_equal(&other, &subject, sizeof(subject));
    assert_succeeds(evidence_resolve(*state, &day, &other));
    day.to = "2026-03-02T00:00:01Z";
    assert_string_equal(evidence_resolve(*state, &day, &other)->code, "invalid_window");
    day.to = NULL;
    assert_string_equal(evidence_resolve(*state, &day, &other)->code, "invalid_subject");
}

static void the_opening_holds_the_chosen_error_and_a_flood_takes_one_row(void **state)
{
    const struct json *material;

    assert_succeeds(evidence_opening(*state, &subject, 8000, &material));
    assert_string_equal(json_get_text(json_get(material, "chosen_error"), "id"),
                        id_format(*state, subject.error_id));
    assert_string_equal(
        column(*state, material, "groups", "title"),
        "TypeError: no cart for <*>|pool timed out|disk full on <*>|cache missed|deployed");
    assert_string_equal(column(*state, material, "groups", "count"), "1|60|2|600|1");
    assert_string_equal(column(*state, material, "groups", "trend"), "new|spiking|new|steady|new");
}

static void changes_come_in_the_order_in_which_they_began(void **state)
{
    assert_string_equal(column(*state, run(*state, "find_changes", "{}", 8000), "groups", "title"),
                        "deployed|disk full on <*>|pool timed out|TypeError: no cart for <*>");
}

static void arguments_narrow_the_results(void **state)
{
    static const char *const cases[][5] = {
        {"list_groups", "{\"limit\":\"2\",\"source\":\"\"}", "groups", "count", "600|60"},
        {"list_groups", "{\"source\":\"db\"}", "groups", "count", "2"},
        {"list_groups", "{\"level\":\"INFO\"}", "groups", "title", "deployed"},
        {"list_groups", "{\"from\":\"2026-03-01T14:15:00Z\",\"to\":\"2030-01-01\"}", "groups",
         "count", "100"},
        {"search_logs", "{\"query\":\"Disk full\"}", "errors", "source", "db|db"},
        {"search_logs", "{\"trace_id\":\"t1\"}", "errors", "message", "deployed"},
        {"get_timeline",
         "{\"source\":\"db\",\"from\":\"2026-03-01T14:00:00Z\",\"to\":\"2026-03-01T14:00:34Z\"}",
         "buckets", "errors", "1|0|0|0|0|0|1"},
    };

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(
            column(*state, run(*state, cases[i][0], cases[i][1], 8000), cases[i][2], cases[i][3]),
            cases[i][4]);
}

static void a_search_shows_other_groups_beside_a_flood(void **state)
{
    const struct json *result = run(*state, "search_logs", "{}", 8000);

    assert_non_null(strstr(column(*state, result, "errors", "message"), "deployed"));
    assert_true(json_get(result, "truncated")->boolean);
}

static void every_result_fits_its_budget_and_is_in_the_form_for_a_model(void **state)
{
    const char *by_id = CONCAT(*state, "{\"id\":\"", id_format(*state, subject.error_id), "\"}");

    for (size_t budget = 1024; budget < 30000; budget += budget / 3) {
        for (const struct evidence_tool *tool = evidence_tools;; tool++) {
            const struct json *result;

            if (tool->name)
                result = run(*state, tool->name, tool == evidence_tools ? by_id : "{}", budget);
            else
                assert_succeeds(evidence_opening(*state, &subject, budget, &result));

            struct bytes text = json_encode(*state, result);

            assert_in_range(text.length, 100, budget);
            assert_null(strstr(text.data, "10.1.2.3"));
            assert_null(strstr(text.data, "ann@"));
            assert_string_equal(json_encode(*state, redact_json_for_model(*state, result)).data,
                                text.data);
            if (!tool->name)
                break;
            assert_non_null(json_get(parsed(*state, tool->schema), "properties"));
        }
    }
}

static void a_cut_result_says_so(void **state)
{
    const struct json *cut = run(*state, "list_groups", "{}", 1024);
    const struct json *whole = run(*state, "list_groups", "{}", 8000);

    assert_int_equal(json_get_integer(cut, "omitted", 0), 5 - json_get(cut, "groups")->count);
    assert_non_null(json_get_text(cut, "note"));
    assert_false(json_get(whole, "truncated")->boolean);
}

static void a_mistake_gets_a_problem_that_says_what_to_do(void **state)
{
    const char *const cases[][3] = {
        {"drop_table", "{}", "get_error, list_groups"},
        {"get_error", "{}", "Add \"id\""},
        {"get_error", "{\"id\":\"7\"}", "no error \"7\""},
        {"get_error", CONCAT(*state, "{\"id\":\"", outside_id, "\"}"), "outside"},
        {"get_error", CONCAT(*state, "{\"id\":\"", id_format(*state, subject.group_id), "\"}"),
         "group's id"},
        {"search_logs", "{\"q\":\"x\"}", "query"},
        {"search_logs", "[]", "object"},
        {"list_groups", "{\"from\":\"noon\"}", "such as"},
        {"list_groups", "{\"level\":\"loud\"}", "warning"},
        {"get_timeline", "{\"to\":\"2020-01-01\"}", "2026-03-01T13:50:00.000Z"},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct json *result;
        const struct problem *problem =
            evidence_run(*state, &subject, cases[i][0], parsed(*state, cases[i][1]), 2000, &result);

        assert_true(problem && problem->kind < PROBLEM_INTERNAL &&
                    strstr(problem->detail, cases[i][2]));
    }
}

static void a_citation_is_checked_against_the_store(void **state)
{
    assert_int_equal(evidence_find(*state, id_format(*state, subject.error_id)), CITES_ERROR);
    assert_int_equal(evidence_find(*state, id_format(*state, subject.group_id)), CITES_GROUP);
    assert_int_equal(evidence_find(*state, "0000000000000001"), CITES_NOTHING);
    assert_int_equal(evidence_find(*state, "the logs"), CITES_NOTHING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_subject_resolves_to_its_window),
        cmocka_unit_test(the_opening_holds_the_chosen_error_and_a_flood_takes_one_row),
        cmocka_unit_test(changes_come_in_the_order_in_which_they_began),
        cmocka_unit_test(arguments_narrow_the_results),
        cmocka_unit_test(a_search_shows_other_groups_beside_a_flood),
        cmocka_unit_test(every_result_fits_its_budget_and_is_in_the_form_for_a_model),
        cmocka_unit_test(a_cut_result_says_so),
        cmocka_unit_test(a_mistake_gets_a_problem_that_says_what_to_do),
        cmocka_unit_test(a_citation_is_checked_against_the_store),
    };

    return cmocka_run_group_tests(tests, stage_incident, close_scope);
}
