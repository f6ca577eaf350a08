#include "core/base/crypto.h"

#include <inttypes.h>
#include <nettle/sha2.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum {
    ID_DIGITS = 16,
    ID_RANDOM_BITS = 20
};

void crypto_start(void)
{
    if (sodium_init() < 0)
        abort();
}

const char *hex_encode(const void *ctx, struct bytes bytes)
{
    size_t size = bytes.length * 2 + 1;

    return sodium_bin2hex(must(talloc_size(ctx, size)), size, (const unsigned char *)bytes.data,
                          bytes.length);
}

/* Nettle uses the processor's SHA instructions, and libsodium does not. */
const char *sha256_hex(const void *ctx, struct bytes bytes)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    struct sha256_ctx hash;

    sha256_init(&hash);
    sha256_update(&hash, bytes.length, (const uint8_t *)bytes.data);
    sha256_digest(&hash, sizeof(digest), digest);
    return hex_encode(ctx, (struct bytes){(const char *)digest, sizeof(digest)});
}

struct bytes random_bytes(const void *ctx, size_t length)
{
    char *data = must(talloc_size(ctx, length));

    randombytes_buf(data, length);
    return (struct bytes){data, length};
}

int64_t id_new(int64_t now)
{
    return now << ID_RANDOM_BITS | randombytes_uniform(1U << ID_RANDOM_BITS);
}

const char *id_format(const void *ctx, int64_t id)
{
    return text_format(ctx, "%016" PRIx64, (uint64_t)id);
}

bool id_parse(const char *text, int64_t *id)
{
    if (strspn(text, "0123456789abcdefABCDEF") != ID_DIGITS || text[ID_DIGITS] || *text > '7')
        return false;
    *id = strtoll(text, NULL, 16);
    return true;
}
