/* The content encodings of replies. */
#pragma once

#include "core/base/buffer.h"

enum encoding {
    ENCODING_IDENTITY,
    ENCODING_GZIP,
    ENCODING_BROTLI,
};

/* As in Content-Encoding. */
const char *encoding_name(enum encoding encoding);

/* Trades ratio for speed as the input grows, because a first request waits for it. */
struct bytes encoding_apply(const void *ctx, enum encoding encoding, struct bytes bytes);
