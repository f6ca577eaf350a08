/* Keys are written in two parts, so that scanners of repositories do not take them for real. */
#include "core/diagnosis/redact.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "sql/store.h"
#include "tests/unit/errors_fixture.h"

#define R REDACTED
#define MIXED "Zq81xT0pLm4VbN7cYw2KdR9s"
#define AWS_SECRET                                                                                 \
    "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"                                                               \
    "EXAMPLEKEY"
#define PEM_START                                                                                  \
    "-----BEGIN RSA "                                                                              \
    "PRIVATE KEY-----"
#define PEM_LINE "MIIEowIBAAKCAQEAx4fm7dngEmOULNmAs1IGZ9Apfzh+BkaQ1dzkmbUgpcoghucE"

/* clang-format off */
static const char *const secrets[][2] = {
    {"Incorrect API key provided: sk-" "proj-" MIXED "_a-b.", "Incorrect API key provided: " R "."},
    {"using sk-" MIXED MIXED, "using " R},
    {"using sk-" "ant-api03-" MIXED, "using " R},
    {"clone with glpat-" MIXED " failed", "clone with " R " failed"},
    {"ghp_" MIXED " github_pat_" MIXED, R " " R},
    {"(xoxb-" "1234-5678-" MIXED ")", "(" R ")"},
    {"sk_" "live_" MIXED ", whsec_" MIXED, R ", " R},
    {"AIza" MIXED "0123456789a", R},
    {"id AKIA" "IOSFODNN7EXAMPLE and " AWS_SECRET ".", "id " R " and " R "."},
    {"AWS_SECRET_ACCESS_KEY=" AWS_SECRET, "AWS_SECRET_ACCESS_KEY=" R},
    {"aws_secret_access_key = abc/def", "aws_secret_access_key = " R},
    {"srk_0123456789abcdef0123456789abcdef0123456789abcdef", R},
    {"jwt eyJhbGciOiJIUzI1NiJ9" ".eyJzdWIiOiIxIn0.c2ln-_x expired", "jwt " R " expired"},
    {"postgres://app:hunter2@db:5432/shop", "postgres://app:" R "@db:5432/shop"},
    {"redis://:p@ss:w0rd@cache/0 and a@b.io", "redis://:" R "@cache/0 and a@b.io"},
    {"amqp://app:ab/cd+e#@mq", "amqp://app:" R "@mq"},
    {"https://0123456789abcdef0123456789abcdef@o1.example/1", "https://" R "@o1.example/1"},
    {"app:hunter2@tcp(db:3306)/shop", "app:" R "@tcp(db:3306)/shop"},
    {"login password=hunter2 user=bob", "login password=" R " user=bob"},
    {"DB_PASSWORD=a&b;c,d e", "DB_PASSWORD=" R " e"},
    {"password=invalid", "password=" R},
    {"Server=db;Pwd=hunter2;Database=x", "Server=db;Pwd=" R ";Database=x"},
    {"Password: swordfish, retrying", "Password: " R ", retrying"},
    {"password = \"two words\"", "password = \"" R "\""},
    {"the password is hunter22", "the password is " R},
    {"bad password 'open sesame' for bob", "bad password '" R "' for bob"},
    {"{'passwd': 'it\\'s', 'n': 1}", "{'passwd': '" R "', 'n': 1}"},
    {"{:password=>\"x1\"}", "{:password=>\"" R "\"}"},
    {"<password>x1</password>", "<password>" R "</password>"},
    {"body {\"client_secret\":\"a b\",\"id\":7}", "body {\"client_secret\":\"" R "\",\"id\":7}"},
    {"{\"password\":123456,\"id\":7}", "{\"password\":" R ",\"id\":7}"},
    {"{\\\"apiKey\\\":\\\"a\\\\\\\"b\\\",\\\"id\\\":7}", "{\\\"apiKey\\\":\\\"" R "\\\",\\\"id\\\":7}"},
    {"{\\\"Authorization\\\": \\\"Bearer abc\\\"}", "{\\\"Authorization\\\": \\\"Bearer " R "\\\"}"},
    {"{\"authorization\":\"opensesame\"}", "{\"authorization\":\"" R "\"}"},
    {"GET /cb?access_token=abc&state=1", "GET /cb?access_token=" R "&state=1"},
    {"next=%2F%3Fpassword%3Dab%21c%26x", "next=%2F%3Fpassword%3D" R "%26x"},
    {"/f?X-Amz-Signature=0a1b&sig=c%2F", "/f?X-Amz-Signature=" R "&sig=" R},
    {"X-Api-Key: 9f8e7d", "X-Api-Key: " R},
    {"refresh_token: " MIXED, "refresh_token: " R},
    {"Authorization: Basic dXNlcjpwYXNz\nHost: a", "Authorization: Basic " R "\nHost: a"},
    {"sent Bearer " MIXED " twice", "sent Bearer " R " twice"},
    {"Cookie: sid=abc; theme=dark\nHost: a", "Cookie: " R "\nHost: a"},
    {"Set-Cookie: sid=abc; Path=/; HttpOnly", "Set-Cookie: " R},
    {"{\"cookie\":\"sid=abc; b=c\",\"n\":1}", "{\"cookie\":\"" R "\",\"n\":1}"},
    {"mysqldump --password hunter2 shop", "mysqldump --password " R " shop"},
    {"curl -s -u bob:hunter2 http://a", "curl -s -u bob:" R " http://a"},
    {"key " PEM_START "\n" PEM_LINE "\nab==\n-----END RSA PRIVATE KEY----- bad", "key " R " bad"},
    {"key " PEM_START "\n" PEM_LINE "\nMIIE", "key " R},
    {"{\"k\":\"" PEM_START "\\n" PEM_LINE "\\nMIIE\"}", "{\"k\":\"" R "\"}"},
    {PEM_START "\r\n" PEM_LINE "\r\n    at load (a.js:1)", R "\r\n    at load (a.js:1)"},
    {"card 4242 4242 4242 4242 declined", "card " R " declined"},
};

static const char *const ordinary[] = {
    "Basic authentication failed",
    "Bearer token is missing; use Bearer authentication",
    "Basic Authentication/Authorization is off",
    "pull app@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08 failed",
    "commit da39a3ee5e6b4b0d3255bfef95601890afd80709",
    "request 550e8400-e29b-41d4-a716-446655440000",
    "integrity sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
    "SyntaxError: Unexpected token '<', \"<!DOCTYPE \"... is not valid JSON",
    "Unexpected token: '}'",
    "Invalid token: expired",
    "Invalid token: TokenExpiredError: jwt expired",
    "password: must be at least 8 characters",
    "password: Password is too short",
    "Invalid API key: check the billing settings",
    "Failed password for root from host",
    "password authentication failed for user \"app\"",
    "failed to fetch secret: connection refused",
    "secret \"db-login\" not found",
    "Authorization: denied",
    "max_tokens=4096 prompt_tokens: 120 token_count=7",
    "password=null, token=undefined",
    "TTY=pts/0 ; PWD=/home/bob ; USER=root",
    "cat: /etc/passwd: Permission denied",
    "task-scheduler-for-the-nightly-batch and disk-usage-0123456789abcdefghij",
    "http://example.com:8080/@scope/pkg and ssh://git@example.com:22/a",
    "at AbstractAutowireCapableBeanFactoryImpl12 (src/components/Checkout/PaymentFormField)",
    "order 4242424242424241 at 1767225600000",
    "cache key=user:42 missed; naïve café ☕",
    "-----BEGIN CERTIFICATE-----",
};
/* clang-format on */

static void secrets_are_removed_and_their_surroundings_kept(void **state)
{
    for (size_t i = 0; i < COUNT(secrets); i++)
        assert_string_equal(redact_text(*state, secrets[i][0]), secrets[i][1]);
}

static void ordinary_text_is_left_alone(void **state)
{
    for (size_t i = 0; i < COUNT(ordinary); i++)
        assert_string_equal(redact_text(*state, ordinary[i]), ordinary[i]);
}

static void members_are_redacted_by_name_at_any_depth(void **state)
{
    const struct json *tree =
        parsed(*state,
               "{\"a\":[{\"Password\":{\"x\":1},\"pin_token\":7,\"max_tokens\":9}],\"secret\":null,"
               "\"headers\":[[\"Cookie\",\"a\"],[\"Host\",\"b\"]],\"nul\":\"\\u0000 pwd=abc\","
               "\"env\":{\"name\":\"DB_PASS\",\"value\":\"c\"},\"pwd=abc\":1,\"pwd=def\":2}");

    assert_string_equal(json_encode(*state, redact_json(*state, tree)).data,
                        "{\"a\":[{\"Password\":\"" R "\",\"pin_token\":\"" R
                        "\",\"max_tokens\":9}],\"secret\":null,"
                        "\"headers\":[[\"Cookie\",\"" R
                        "\"],[\"Host\",\"b\"]],\"nul\":\"\uFFFD pwd=" R "\","
                        "\"env\":{\"name\":\"DB_PASS\",\"value\":\"" R "\"},\"#6: pwd=" R
                        "\":1,\"#7: pwd=" R "\":2}");
}

static void one_address_has_one_stand_in_however_it_is_written(void **state)
{
    static const char *const alike[][3] = {
        {"[email-", "Ann.Lee+x@Example.co.uk", "ann.lee+x%40example.co.uk"},
        {"[email-", "zoë@münchen.example", "zoë@münchen.EXAMPLE"},
        {"[ip-", "2001:db8::1", "2001:0DB8:0:0:0:0:0:1"},
        {"[ip-", "10.1.2.3", "10.1.2.3"},
    };
    struct scope *scope = *state;

    for (size_t i = 0; i < COUNT(alike); i++) {
        const char *stand_in = redact_text_for_model(scope, alike[i][1]);

        assert_true(text_starts_with(stand_in, alike[i][0]) && text_ends_with(stand_in, "]"));
        assert_string_equal(redact_text_for_model(scope, CONCAT(scope, "to <", alike[i][2], ">.")),
                            CONCAT(scope, "to <", stand_in, ">."));
    }
    assert_string_not_equal(redact_text_for_model(scope, "10.1.2.3"),
                            redact_text_for_model(scope, "10.1.2.4"));
    assert_string_equal(redact_text_for_model(scope, "db/10.1.2.3:5432"),
                        CONCAT(scope, "db/", redact_text_for_model(scope, "10.1.2.3"), ":5432"));
}

static void another_store_gives_other_stand_ins(void **state)
{
    void *other;

    open_scope(&other);
    assert_string_not_equal(redact_text_for_model(*state, "ann@example.com"),
                            redact_text_for_model(other, "ann@example.com"));
    close_scope(&other);
}

static void what_only_looks_like_an_address_reaches_the_model(void **state)
{
    const char *text = "127.0.0.1:80 [::1] 0.0.0.0 react@18.2.0 logo@2x.png run@app.js:1:2 "
                       "Chrome/120.0.0.0 v1.2.3.4 1.2.3.4.5 999.1.1.1 12:30:45 std::bad_cast a::b "
                       "00:1a:2b:3c:4d:5e 2026-03-01T14:05:00.000Z";

    assert_string_equal(redact_text_for_model(*state, text), text);
}

static void redacting_again_changes_nothing(void **state)
{
    static const char *const glue[] = {"",  " ",  "\n", "\"",     "\\",
                                       "=", ": ", "@",  "a@b.io", "10.0.0.1"};
    struct scope *scope = *state;

    for (int round = 0; round < 3000; round++) {
        struct buffer text = {.ctx = scope};

        for (int part = 0; part < 4; part++) {
            const char *sample = secrets[random_below(COUNT(secrets))][random_below(2)];
            size_t length = strlen(sample);

            buffer_add(&text, sample, random_below(2) ? length : random_below(length));
            buffer_add_text(&text, glue[random_below(COUNT(glue))]);
        }

        const char *stored = redact_text(scope, text.data);
        const char *sent = redact_text_for_model(scope, text.data);

        assert_null(strstr(sent, "withheld"));
        assert_string_equal(redact_text(scope, stored), stored);
        assert_string_equal(redact_text(scope, sent), sent);
        assert_string_equal(redact_text_for_model(scope, sent), sent);
    }
}

static void a_secret_after_much_text_is_never_let_through(void **state)
{
    static const char *const fillers[] = {
        "a", "password=\"\\\\", "://a:", "eyJ-", "cookie: a=b; ", "1.", "a@", "curl "};

    for (size_t i = 0; i < COUNT(fillers); i++) {
        struct buffer text = {.ctx = *state};

        while (text.length < 100000)
            buffer_add_text(&text, fillers[i]);
        buffer_add_text(&text, "\npassword=hunter2");
        assert_null(strstr(redact_text_for_model(*state, text.data), "hunter2"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_removed_and_their_surroundings_kept),
        cmocka_unit_test(ordinary_text_is_left_alone),
        cmocka_unit_test(members_are_redacted_by_name_at_any_depth),
        cmocka_unit_test(one_address_has_one_stand_in_however_it_is_written),
        cmocka_unit_test(another_store_gives_other_stand_ins),
        cmocka_unit_test(what_only_looks_like_an_address_reaches_the_model),
        cmocka_unit_test(redacting_again_changes_nothing),
        cmocka_unit_test(a_secret_after_much_text_is_never_let_through),
    };

    return cmocka_run_group_tests(tests, open_scope, close_scope);
}
