#include "core/preview/token.h"

#include <sodium.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/memory.h"
#include "sql/store.h"

enum {
    CLAIMS_BYTES = 32,
    TOKEN_BYTES = CLAIMS_BYTES + crypto_auth_hmacsha256_BYTES,
};

static const struct {
    size_t offset;
    size_t width;
} layout[] = {
    {offsetof(struct claims, key_id), 2},   {offsetof(struct claims, project_id), 8},
    {offsetof(struct claims, port), 3},     {offsetof(struct claims, revision), 5},
    {offsetof(struct claims, deadline), 6}, {offsetof(struct claims, link_id), 8},
};

struct link_key {
    int64_t id;
    crypto_auth_hmacsha256_state keyed;
};

static _Thread_local struct {
    struct link_key keys[MAX_LINK_KEYS];
    size_t count;
    int64_t loaded_at;
} keyring;

static void load_keyring(struct scope *scope)
{
    keyring.loaded_at = clock_steady();

    struct rows *rows = store_rows(scope, Q_link_key_list, IN(MAX_LINK_KEYS));
    struct bytes secret;
    int64_t id;

    for (keyring.count = 0; rows_next(rows, OUT(&id, &secret)); keyring.count++) {
        keyring.keys[keyring.count].id = id;
        crypto_auth_hmacsha256_init(&keyring.keys[keyring.count].keyed,
                                    (const unsigned char *)secret.data, secret.length);
    }
    if (scope->store_failure)
        keyring.count = 0;
}

static const struct link_key *loaded_key(int64_t id)
{
    for (size_t i = 0; i < keyring.count; i++)
        if (keyring.keys[i].id == id)
            return &keyring.keys[i];
    return NULL;
}

/* Writes the MAC of the claims at the start of `token`. False if the key is unknown. */
static bool authenticate(struct scope *scope, int64_t key_id, const unsigned char *token,
                         unsigned char *mac)
{
    if (!keyring.count || clock_steady() - keyring.loaded_at >= KEYRING_LIFE_MS)
        load_keyring(scope);

    const struct link_key *key = loaded_key(key_id);

    if (!key)
        return false;

    crypto_auth_hmacsha256_state state = key->keyed;

    crypto_auth_hmacsha256_update(&state, token, CLAIMS_BYTES);
    crypto_auth_hmacsha256_final(&state, mac);
    return true;
}

const struct problem *token_ensure_key(struct scope *scope)
{
    keyring.count = 0;
    TRY(store_begin(scope));
    store_run(scope, Q_link_key_insert_first, IN(random_bytes(scope, LINK_KEY_BYTES), scope->now));
    return store_end(scope, NULL);
}

const struct problem *token_sign(struct scope *scope, const struct claims *claims,
                                 const char **token)
{
    unsigned char bytes[TOKEN_BYTES];
    unsigned char *at = bytes;

    for (size_t i = 0; i < COUNT(layout); i++) {
        uint64_t value;

        memcpy(&value, (const char *)claims + layout[i].offset, sizeof(value));
        for (size_t left = layout[i].width; left--;)
            *at++ = (unsigned char)(value >> (8 * left));
    }
    if (!loaded_key(claims->key_id))
        load_keyring(scope);
    if (!authenticate(scope, claims->key_id, bytes, bytes + CLAIMS_BYTES))
        return problem_new(scope, PROBLEM_UNAVAILABLE, "unavailable",
                           "The store has no link key. Run `saferoom init`.");
    *token = base64url_encode(scope, (struct bytes){(const char *)bytes, sizeof(bytes)});
    return NULL;
}

bool token_verify(struct scope *scope, const char *token, struct claims *claims)
{
    unsigned char bytes[TOKEN_BYTES];
    unsigned char mac[crypto_auth_hmacsha256_BYTES];
    const unsigned char *at = bytes;
    size_t length;

    /* libsodium 1.0.18 reads every byte past ASCII as "_", which would give a token other
     * spellings. */
    if (token[strspn(token, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_")] ||
        sodium_base642bin(bytes, sizeof(bytes), token, strlen(token), NULL, &length, NULL,
                          sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0 ||
        length != sizeof(bytes))
        return false;
    for (size_t i = 0; i < COUNT(layout); i++) {
        uint64_t value = 0;

        for (size_t left = layout[i].width; left--;)
            value = value << 8 | *at++;
        memcpy((char *)claims + layout[i].offset, &value, sizeof(value));
    }
    return authenticate(scope, claims->key_id, bytes, mac) &&
           crypto_verify_32(mac, bytes + CLAIMS_BYTES) == 0 && claims->deadline > scope->now;
}
