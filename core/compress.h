/* The content encodings of replies. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"

enum encoding {
    ENCODING_IDENTITY,
    ENCODING_GZIP,
    ENCODING_BROTLI,
};

/* As in Content-Encoding. */
const char *encoding_name(enum encoding encoding);

/* Whether `size` compressible bytes are worth encoding. */
bool encoding_pays(int64_t size);

/* The best encoding that an Accept-Encoding header, or NULL, allows. */
enum encoding encoding_accepted(const char *header);

struct bytes encoding_apply(const void *ctx, enum encoding encoding, struct bytes bytes);
