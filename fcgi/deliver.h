/* Replies that carry stored content: ETag, compression, Range, and the hand-off of large bodies. */
#pragma once

#include "fcgi/response.h"

/* The best encoding that the client takes for `size` compressible bytes. */
enum encoding deliver_encoding(const struct request *req, int64_t size);

MUST_USE const struct problem *deliver(const struct request *req, struct response *res,
                                       const struct rendition *rendition, const char *type);

/* Compresses on each call, so it suits what is made for one request. */
const struct problem *deliver_bytes(const struct request *req, struct response *res,
                                    const char *type, struct bytes body);

/* For bytes that are built into the program (core/base/assets.h), and no others: they are known by
 * their address, and compressed once. A browser that holds them gets a 304. */
const struct problem *deliver_asset(const struct request *req, struct response *res,
                                    const char *type, struct bytes asset);
