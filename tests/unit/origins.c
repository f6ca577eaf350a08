#include "tests/unit/harness.h"

#include "core/base/origin.h"

static const struct origin *origin_of(const void *ctx, const char *text)
{
    struct origin *origin = NEW(ctx, struct origin);

    assert_succeeds(origin_parse(ctx, text, origin));
    return origin;
}

static void an_origin_is_written_as_a_browser_would(void **state)
{
    static const char *const cases[][2] = {
        {"HTTPS://App.Example.COM:443/", "https://app.example.com"},
        {"http://a.example:443", "http://a.example:443"},
        {"http://[0:0:0:0:0:0:0:1]:080", "http://[::1]"},
        {"https://*.example.com:8443/", "https://*.example.com:8443"},
    };

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(origin_of(*state, cases[i][0])->text, cases[i][1]);
}

static void what_a_browser_would_read_otherwise_is_refused(void **state)
{
    static const char *const cases[] = {
        "null",           "example.com",      "ftp://a.example",  "https://",
        "https://*",      "https://a.*.com",  "https://a.com/b",  "https://u@a.com",
        "https://a.com.", "https://a.com:0",  "https://a.com:",   "https://a.com:65536",
        "http://127.1",   "http://0x7f00001", "http://*.1.2.3.4", "https://é.example",
        "http://[::1",    "https://a.com;b",  "https://a .com",   "http://127.0.0.01",
    };
    struct origin origin;

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refuses(origin_parse(*state, cases[i], &origin), "is not an origin");
}

static void sites_follow_the_public_suffix_list(void **state)
{
    static const char *const cases[][3] = {
        {"https://a.example.com", "http://b.example.com:81", "example.com"},
        {"https://a.shop.co.uk", "https://shop.co.uk", "shop.co.uk"},
        {"https://a.co.uk", "https://b.co.uk", "none"},
        {"https://a.github.io", "https://b.github.io", "none"},
        {"https://github.io", "https://b.github.io", "github.io"},
        {"https://example.com", "https://notexample.com", "none"},
        {"http://10.0.0.1", "http://127.0.0.1", "none"},
        {"http://localhost:1", "http://127.0.0.1:1", "none"},
    };

    for (size_t i = 0; i < COUNT(cases) * 2; i++) {
        const char *site = origin_shared_site(origin_of(*state, cases[i / 2][i % 2]),
                                              origin_of(*state, cases[i / 2][!(i % 2)]));

        assert_string_equal(site ? site : "none", cases[i / 2][2]);
    }
}

static void a_name_that_looks_like_loopback_is_not(void **state)
{
    assert_true(origin_is_loopback(origin_of(*state, "http://127.1.2.3")));
    assert_true(origin_is_loopback(origin_of(*state, "http://a.localhost")));
    assert_false(origin_is_loopback(origin_of(*state, "http://127.0.0.1.example.com")));
    assert_false(origin_is_loopback(origin_of(*state, "http://localhost.example.com")));
    assert_false(origin_is_loopback(origin_of(*state, "http://notlocalhost")));
}

static void an_accepted_origin_is_safe_in_a_policy(void **state)
{
    int accepted = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const char *host = random_text(*state, "aB|com|.|*.|:|8|443|/|[|]|::1|;| |,|'|\n|@|0x", 5);
        struct origin origin;

        if (origin_parse(*state, CONCAT(*state, "https://", host), &origin))
            continue;
        assert_null(strpbrk(origin.text + strlen("https://"), "; ,'\n@/"));
        assert_string_equal(origin_of(*state, origin.text)->text, origin.text);
        assert_int_equal(origin_covers(&origin, &origin), !origin.wildcard);
        accepted++;
    }
    assert_true(accepted > ROUNDS / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_origin_is_written_as_a_browser_would),
        TEST(what_a_browser_would_read_otherwise_is_refused),
        TEST(sites_follow_the_public_suffix_list),
        TEST(a_name_that_looks_like_loopback_is_not),
        TEST(an_accepted_origin_is_safe_in_a_policy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
