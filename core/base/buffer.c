#include "core/base/buffer.h"

#include <stdarg.h>
#include <string.h>

#include "core/base/memory.h"

enum {
    FIRST_CAPACITY = 128
};

struct bytes bytes_of(const char *text)
{
    return (struct bytes){text, strlen(text)};
}

static void grow(struct buffer *buffer, size_t needed)
{
    size_t doubled = buffer->capacity ? buffer->capacity * 2 : FIRST_CAPACITY;

    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->data = must(talloc_realloc_size(buffer->ctx, buffer->data, buffer->capacity));
}

inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;

    if (!buffer->data || needed > buffer->capacity)
        grow(buffer, needed);
    return buffer->data + buffer->length;
}

void buffer_advance(struct buffer *buffer, size_t written)
{
    buffer->length += written;
    buffer->data[buffer->length] = '\0';
}

void buffer_add(struct buffer *buffer, const char *data, size_t length)
{
    if (length == 0)
        return;
    if (length == 1)
        *buffer_reserve(buffer, 1) = *data;
    else
        memcpy(buffer_reserve(buffer, length), data, length);
    buffer_advance(buffer, length);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = must(talloc_vasprintf(buffer->ctx, format, arguments));
    va_end(arguments);
    buffer_add_text(buffer, text);
    talloc_free(text);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->length ? buffer->data : "";
}

struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){buffer_text(buffer), buffer->length};
}
