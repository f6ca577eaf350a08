/* Runs of bytes that carry their length. */
#pragma once

#include <stddef.h>

struct bytes {
    const char *data;
    size_t length;
};

/* Starts as `{.ctx = ctx}`. Once written to, `data` is always followed by a NUL. */
struct buffer {
    const void *ctx;
    char *data;
    size_t length;
    size_t capacity;
};

struct bytes bytes_of(const char *text);

/* Returns room for `extra` bytes at the end. Follow with buffer_advance() for those written. */
char *buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_advance(struct buffer *buffer, size_t written);

void buffer_add(struct buffer *buffer, const char *data, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_format(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Neither holds NULL, even for an empty buffer. */
const char *buffer_text(const struct buffer *buffer);
struct bytes buffer_bytes(const struct buffer *buffer);
