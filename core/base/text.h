/* NUL-terminated UTF-8 strings. A result belongs to `ctx`, or is the argument itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"

struct texts {
    const char **items;
    size_t count;
};

char *text_format(const void *ctx, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
char *text_copy(const void *ctx, const char *data, size_t length);

/* Joins the arguments. Several times cheaper than text_format(), for paths that every request
 * takes. */
#define CONCAT(ctx, ...) text_concat(ctx, (const char *const[]){__VA_ARGS__, NULL})
char *text_concat(const void *ctx, const char *const *parts);

/* False when either is NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Splits at any of `separators`, trims white space from each part, and drops empty parts. */
struct texts text_split(const void *ctx, const char *text, const char *separators);
const char *texts_join(const void *ctx, struct texts texts, const char *separator);
bool texts_contain(struct texts texts, const char *text);

/* Reads a whole string of decimal digits, with an optional minus. */
bool text_to_integer(const char *text, int64_t *value);

/* A byte count for messages: "50 MiB", "1.5 KiB", "12 bytes". */
const char *text_of_size(const void *ctx, int64_t size);

bool utf8_is_valid(struct bytes bytes);
/* The length of the byte order mark that `bytes` starts with, or 0. */
size_t utf8_bom_length(struct bytes bytes);
/* Valid UTF-8 with no NUL: each bad byte and each NUL becomes U+FFFD. */
const char *text_from_bytes(const void *ctx, struct bytes bytes);
/* At most `limit` characters of valid UTF-8, the last being an ellipsis if it was cut. */
const char *text_shorten(const void *ctx, const char *text, size_t limit);
/* Whether valid UTF-8 holds a C0 or C1 control character, or DEL. */
bool text_has_control(const char *text);
/* One line that is safe for a terminal or a log: control characters become \xNN. */
const char *text_printable(const void *ctx, const char *text);
/* Untrusted text for use in a message: printable, and shortened. */
const char *text_excerpt(const void *ctx, const char *text);
