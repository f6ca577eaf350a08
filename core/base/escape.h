/* Moving text into and out of the syntaxes that surround it. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

/* Safe in element content and in quoted attributes. */
const char *html_escape(const void *ctx, const char *text);

/* Percent-encodes all but unreserved characters and `/`. */
const char *url_encode_path(const void *ctx, const char *path);

/* Returns NULL for a broken escape or %00. */
char *url_decode(const void *ctx, struct bytes encoded);

/* One word of a shell command. */
const char *shell_quote(const void *ctx, const char *word);

/* The URL-safe alphabet, without padding. */
const char *base64url_encode(const void *ctx, struct bytes bytes);
/* Returns NULL unless `encoded` stands for UTF-8 with no NUL. */
const char *base64url_decode_text(const void *ctx, const char *encoded);

/* The standard alphabet, with padding. Decoding ignores white space. */
const char *base64_encode(const void *ctx, struct bytes bytes);
bool base64_decode(const void *ctx, struct bytes encoded, struct bytes *decoded);
