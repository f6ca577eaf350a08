/* Replies that carry stored content: ETag, compression, Range, and the hand-off of large bodies. */
#pragma once

#include "fcgi/response.h"

/* The best encoding that the client takes for `size` compressible bytes. */
enum encoding deliver_encoding(const struct request *req, int64_t size);

MUST_USE const struct problem *deliver(const struct request *req, struct response *res,
                                       const struct rendition *rendition, const char *type);
