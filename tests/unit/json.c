#include "tests/unit/harness.h"

#include "core/base/fields.h"
#include "core/base/json.h"

static const struct problem *parse(const void *ctx, const char *text)
{
    return json_parse(ctx, bytes_of(text), &(const struct json *){NULL});
}

static const char *rewritten(const void *ctx, const char *text)
{
    const struct json *value = NULL;

    assert_succeeds(json_parse(ctx, bytes_of(text), &value));
    return json_encode(ctx, value).data;
}

static void values_keep_their_meaning(void **state)
{
    static const char *const cases[][2] = {
        {"\xEF\xBB\xBF {\r\n\"a\" : [true, null] }\n", "{\"a\":[true,null]}"},
        {"[9223372036854775807,-9223372036854775808]", NULL},
        {"[0.1,1e+100,0.30000000000000004]", NULL},
        {"[0,-1,9223372036854775807,-9223372036854775808]", NULL},
        {"\"a\\u0000b\\n\"", NULL},
        {"\"\\ud83d\\ude00\\u00e9\\/\"", "\"😀é/\""},
    };

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(rewritten(*state, cases[i][0]), cases[i][cases[i][1] != NULL]);
}

static void what_is_not_json_is_refused(void **state)
{
    static const char *const cases[] = {
        "",         "[1,]",    "{'a':1}", "/**/1", "01",    "1 2",   "NaN",
        "\"a\nb\"", "\"\\x\"", "{\"a\"}", "tru",   "1 \"a", "{}\"x",
    };

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refuses(parse(*state, cases[i]), "broken at byte");
    assert_refuses(parse(*state, "\"\xC0\xAF\""), "UTF-8");
    assert_refuses(parse(*state, "\"\xED\xA0\x80\""), "UTF-8");
    assert_refuses(parse(*state, "[{\"a\":1,\"b\":2,\"\\u0061\":3}]"), "\"a\" appears twice");
}

static void an_array_may_expect_any_number_of_objects(void **state)
{
    struct json *array = json_array_for(*state, JSON_MAX_VALUES);

    JSON_PUSH(array, json_object(array));
    assert_string_equal(json_encode(*state, array).data, "[{}]");
}

static void nesting_stops_at_the_limit(void **state)
{
    const char *text = "0";

    for (int depth = 0; depth < JSON_MAX_DEPTH; depth++)
        text = CONCAT(*state, "[", text, "]");
    assert_string_equal(rewritten(*state, text), text);
    assert_refuses(parse(*state, CONCAT(*state, "[", text, "]")), "nested");
}

static void any_string_is_written_as_valid_json(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *text = random_text(*state, "a|\"|\\|\n|\x01|é|😀|\xFF|\xC3|\xED\xA0\x80", 8);
        const struct json *value = NULL;

        assert_succeeds(json_parse(*state, json_encode(*state, JSON_OF(*state, text)), &value));
        assert_string_equal(value->string.data, text_from_bytes(*state, bytes_of(text)));
    }
}

static void whatever_is_accepted_survives_rewriting(void **state)
{
    static const char pieces[] =
        "[|]|{|}|,|\"a\":|\"\\ud800\"|\"\\udc00\\u0041\"|\"|1|-|.5|e9|null";
    int accepted = 0;

    for (int round = 0; round < ROUNDS * 10; round++) {
        void *ctx = talloc_new(*state);
        const char *text = CONCAT(ctx, "[", random_text(ctx, pieces, 6), "]");

        if (!parse(ctx, text)) {
            const char *once = rewritten(ctx, text);

            assert_true(utf8_is_valid(bytes_of(once)));
            assert_string_equal(rewritten(ctx, once), once);
            accepted++;
        }
        talloc_free(ctx);
    }
    assert_true(accepted > ROUNDS);
}

static const struct problem *read_order(const void *ctx, const char *text, int64_t *ttl)
{
    const struct json *object = NULL;
    const char *path;

    assert_succeeds(json_parse(ctx, bytes_of(text), &object));
    return fields_read(ctx, object, FIELDS(REQUIRED("path", &path), OPTIONAL("ttl", ttl)));
}

static void fields_are_read_as_declared(void **state)
{
    int64_t ttl = 7;

    assert_succeeds(read_order(*state, "{\"path\":\"a\",\"ttl\":null}", &ttl));
    assert_int_equal(ttl, 7);
    assert_succeeds(read_order(*state, "{\"path\":\"a\",\"ttl\":9}", &ttl));
    assert_int_equal(ttl, 9);
    assert_refuses(read_order(*state, "{\"ttl\":9}", &ttl), "Add \"path\"");
    assert_refuses(read_order(*state, "{\"path\":\"a\\u0000\"}", &ttl), "no NUL");
    assert_refuses(read_order(*state, "{\"path\":\"a\",\"TTL\":9}", &ttl), "are: path, ttl");
    assert_refuses(read_order(*state, "{\"path\":\"a\",\"ttl\":18446744073709551617}", &ttl),
                   "whole number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_keep_their_meaning),
        TEST(what_is_not_json_is_refused),
        TEST(an_array_may_expect_any_number_of_objects),
        TEST(nesting_stops_at_the_limit),
        TEST(any_string_is_written_as_valid_json),
        TEST(whatever_is_accepted_survives_rewriting),
        TEST(fields_are_read_as_declared),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
