/* Undoes the Content-Encoding of a request. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/problem.h"

/* Takes gzip, deflate, br, identity or NULL. Stops as soon as the result passes `limit`. */
MUST_USE const struct problem *inflate_body(const void *ctx, const char *encoding, int64_t limit,
                                            struct bytes *body);
