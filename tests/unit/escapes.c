/* Escapes, and the templates that apply them. */
#include "tests/unit/harness.h"

#include "core/base/escape.h"
#include "core/base/template.h"

static void a_path_survives_a_url(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *text = random_text(*state, "a| |%|%41|/|?|#|&|<|>|\"|'|\\|$|*|\n|é|{|\xFF", 6);
        const char *encoded = url_encode_path(*state, text);

        assert_null(strpbrk(encoded, " ?#&<>\"'\\$*\n{\xC3\xFF"));
        assert_string_equal(url_decode(*state, bytes_of(encoded)), text);
    }
}

static void a_broken_escape_is_not_decoded(void **state)
{
    static const char *const cases[] = {"%", "a%4", "%4g", "%g4", "%00", "%-1", "% 1"};

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_null(url_decode(*state, bytes_of(cases[i])));
    assert_null(url_decode(*state, (struct bytes){"%41", 2}));
    assert_string_equal(url_decode(*state, bytes_of("%2541+%c3%A9")), "%41+é");
}

static void a_quoted_word_is_one_word_to_a_shell(void **state)
{
    assert_string_equal(shell_quote(*state, ""), "''");
    assert_string_equal(shell_quote(*state, "it's $HOME \\"), "'it'\\''s $HOME \\'");
}

static void base64_is_read_as_tools_write_it(void **state)
{
    struct bytes bytes;

    assert_true(base64_decode(*state, bytes_of("+/8A\r\nYQ==\n"), &bytes));
    assert_int_equal(bytes.length, 4);
    assert_memory_equal(bytes.data, "\xFB\xFF\0a", 4);
    assert_false(base64_decode(*state, bytes_of("YQ"), &bytes));
    assert_false(base64_decode(*state, bytes_of("A==="), &bytes));
    assert_false(base64_decode(*state, bytes_of("AA\301A"), &bytes));
    assert_false(base64_decode(*state, (struct bytes){"YQ\0==", 5}, &bytes));
    assert_false(base64_decode(*state, bytes_of("YQ==YQ=="), &bytes));
    assert_string_equal(base64url_decode_text(*state, base64url_encode(*state, bytes_of("é?>"))),
                        "é?>");
    assert_null(base64url_decode_text(*state, "YQBi"));
}

static void any_bytes_make_a_harmless_excerpt(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *text = random_text(*state, "a|\x1B|\n|\xC2\x9B|\xC2|\x9B|😀|\xF0\x9F", 150);
        const char *excerpt = text_excerpt(*state, text);

        assert_true(utf8_is_valid(bytes_of(excerpt)));
        assert_false(strpbrk(excerpt, "\x1B\n") || strstr(excerpt, "\xC2\x9B"));
        assert_true(strlen(excerpt) <= 120 * strlen("😀"));
    }
}

static const char *notice(const void *ctx, const char *heading)
{
    struct json *values = json_object(ctx);

    JSON_SET(values, "heading", heading);
    JSON_SET(values, "detail", "DETAIL");
    return template_render(ctx, "web/relay/notice.html", values, html_escape).data;
}

static void a_value_stays_text_in_a_template(void **state)
{
    assert_non_null(strstr(notice(*state, "<a b='{{detail}}'>\"&"),
                           "<h1>&#60;a b=&#39;{{detail}}&#39;&#62;&#34;&#38;</h1>"));
}

static void sections_are_repeated_kept_or_dropped(void **state)
{
    static const char values[] =
        "{\"run\": \"<\", \"virtual_hosts\": \"<\", \"max_fds\": 9, \"port\": 7, \"ipv6\": %s}";
    static const char *const sections[] = {"false", "true", "[{\"port\": 1}, {}]"};
    static const char *const wanted[] = {
        "port = 7\nserver.document-root = \"&#60;/empty\"",
        "port = 7\n$SERVER[\"socket\"] == \"[::1]:7\" { }\nserver.document-root",
        "[::1]:1\" { }\n$SERVER[\"socket\"] == \"[::1]:7\" { }\nserver.document-root",
    };

    for (size_t i = 0; i < COUNT(sections); i++) {
        const struct json *json = NULL;

        assert_succeeds(
            json_parse(*state, bytes_of(text_format(*state, values, sections[i])), &json));

        struct bytes text = template_render(*state, "conf/lighttpd-dev.conf.in", json, html_escape);

        assert_non_null(strstr(text.data, wanted[i]));
        assert_true(text_ends_with(text.data, "\n<\n"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_path_survives_a_url),
        TEST(a_broken_escape_is_not_decoded),
        TEST(a_quoted_word_is_one_word_to_a_shell),
        TEST(base64_is_read_as_tools_write_it),
        TEST(any_bytes_make_a_harmless_excerpt),
        TEST(a_value_stays_text_in_a_template),
        TEST(sections_are_repeated_kept_or_dropped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
