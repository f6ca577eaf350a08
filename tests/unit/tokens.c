#include "tests/unit/install.h"

#include <sodium.h>

#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/preview/rotation.h"
#include "core/preview/token.h"
#include "sql/connection.h"

static struct claims random_claims(const struct scope *scope)
{
    return (struct claims){
        .key_id = 1,
        .project_id = INT64_MAX - (int64_t)random_below(INT32_MAX),
        .port = (int64_t)random_below(65536),
        .revision = (int64_t)random_below(INT32_MAX),
        .deadline = scope->now + 1 + (int64_t)random_below(INT32_MAX),
        .link_id = id_new(scope->now),
    };
}

static const char *sign(struct scope *scope, const struct claims *claims)
{
    const char *token = NULL;

    assert_succeeds(token_sign(scope, claims, &token));
    return token;
}

static void claims_come_back_as_they_were_signed(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");

    for (int round = 0; round < ROUNDS; round++) {
        struct claims claims = random_claims(scope);
        struct claims read = {0};

        assert_true(token_verify(scope, sign(scope, &claims), &read));
        assert_memory_equal(&read, &claims, sizeof(claims));
    }
}

static void a_token_ends_at_its_deadline(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct claims claims = random_claims(scope);
    const char *token = sign(scope, &claims);

    scope->now = claims.deadline - 1;
    assert_true(token_verify(scope, token, &claims));
    scope->now++;
    assert_false(token_verify(scope, token, &claims));
}

static void every_bit_is_signed(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct claims claims = random_claims(scope);
    const char *token = sign(scope, &claims);
    unsigned char raw[128];
    struct bytes bytes = {(const char *)raw, 0};

    assert_int_equal(sodium_base642bin(raw, sizeof(raw), token, strlen(token), NULL, &bytes.length,
                                       NULL, sodium_base64_VARIANT_URLSAFE_NO_PADDING),
                     0);
    for (size_t bit = 0; bit < bytes.length * 8; bit++) {
        raw[bit / 8] ^= (unsigned char)(1 << bit % 8);
        assert_false(token_verify(scope, base64url_encode(scope, bytes), &claims));
        raw[bit / 8] ^= (unsigned char)(1 << bit % 8);
    }
    assert_true(token_verify(scope, base64url_encode(scope, bytes), &claims));
}

static int count_statement(unsigned event, void *count, void *statement, void *text)
{
    (void)event, (void)statement, (void)text;
    ++*(int64_t *)count;
    return 0;
}

static void forgeries_cost_the_store_one_read_a_second(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct claims claims = random_claims(scope);
    int64_t start = clock_steady();
    const char *token = sign(scope, &claims);
    int64_t statements = 0;

    sqlite3_trace_v2(scope->store->db, SQLITE_TRACE_STMT, count_statement, &statements);
    for (int round = 0; round < ROUNDS; round++) {
        char *forged = CONCAT(scope, token);
        size_t at = random_below(strlen(token));

        forged[at] = forged[at] == 'A' ? 'Q' : 'A';
        assert_false(token_verify(scope, forged, &claims));
        forged =
            CONCAT(scope, text_copy(scope, token, at / 2), random_text(scope, "AAAA|_|=| ", 40));
        assert_false(token_verify(scope, forged, &claims));
    }
    sqlite3_trace_v2(scope->store->db, 0, NULL, NULL);
    assert_true(statements <= (clock_steady() - start) / KEYRING_LIFE_MS);
}

static void a_leaked_key_leaves_the_keyring(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct claims claims = random_claims(scope);
    const char *token = sign(scope, &claims);

    assert_succeeds(rotation_run(scope, &(struct rotation){.leaked = true}));
    assert_false(token_verify(scope, token, &claims));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(claims_come_back_as_they_were_signed),
        TEST(a_token_ends_at_its_deadline),
        TEST(every_bit_is_signed),
        TEST(forgeries_cost_the_store_one_read_a_second),
        TEST(a_leaked_key_leaves_the_keyring),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
