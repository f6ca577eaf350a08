/* Hashes, secrets and ids. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"

enum {
    SHA256_HEX_LENGTH = 64
};

/* Call once, before any thread starts. */
void crypto_start(void);

const char *hex_encode(const void *ctx, struct bytes bytes);
const char *sha256_hex(const void *ctx, struct bytes bytes);
struct bytes random_bytes(const void *ctx, size_t length);

/* A positive id that sorts by time and tells no tenant how many rows the others have. It is not a
 * secret, and can repeat within a millisecond, so an insert takes the greater of this and one more
 * than the table's highest. */
int64_t id_new(int64_t now);

/* Ids appear in the API as 16 hex digits. */
const char *id_format(const void *ctx, int64_t id);
bool id_parse(const char *text, int64_t *id);
