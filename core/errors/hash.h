/* A quick hash whose values are stored, so it must never change. */
#pragma once

#include <sodium.h>
#include <stdint.h>

#include "core/base/buffer.h"

/* SipHash, keyed by `seed`. Pass one hash as the seed of the next to hash several parts. */
static inline int64_t hash_bytes(int64_t seed, struct bytes bytes)
{
    unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    unsigned char digest[crypto_shorthash_BYTES];
    uint64_t hash = 0;

    for (size_t i = 0; i < sizeof(seed); i++)
        key[i] = (unsigned char)((uint64_t)seed >> 8 * i);
    crypto_shorthash(digest, (const unsigned char *)bytes.data, bytes.length, key);
    for (size_t i = 0; i < sizeof(digest); i++)
        hash = hash << 8 | digest[i];
    return (int64_t)(hash >> 1);
}

static inline int64_t hash_text(int64_t seed, const char *text)
{
    return hash_bytes(seed, bytes_of(text));
}
