#include "tests/unit/install.h"

#include <sodium.h>

#include "core/base/escape.h"
#include "core/preview/token.h"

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

static void a_forgery_is_refused_without_the_store(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct claims claims = random_claims(scope);
    const char *token = sign(scope, &claims);

    scope->store = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        size_t kept = 4 + random_below(strlen(token) - 16);
        const char *forged =
            CONCAT(scope, text_copy(scope, token, kept), random_text(scope, "AAAA|_|-|=|z| ", 40));

        assert_false(token_verify(scope, forged, &claims));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(claims_come_back_as_they_were_signed),
        TEST(a_token_ends_at_its_deadline),
        TEST(every_bit_is_signed),
        TEST(a_forgery_is_refused_without_the_store),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
