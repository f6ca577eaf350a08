#include "core/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "core/base/memory.h"

enum {
    EXCERPT_CHARACTERS = 120
};

char *text_format(const void *ctx, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = must(talloc_vasprintf(ctx, format, arguments));
    va_end(arguments);
    return text;
}

char *text_copy(const void *ctx, const char *data, size_t length)
{
    char *copy = must(talloc_size(ctx, length + 1));

    if (length)
        memcpy(copy, data, length);
    copy[length] = '\0';
    return copy;
}

char *text_concat(const void *ctx, const char *const *parts)
{
    size_t length = 0;

    for (const char *const *part = parts; *part; part++)
        length += strlen(*part);

    char *text = must(talloc_size(ctx, length + 1));
    char *end = text;

    *end = '\0';
    for (const char *const *part = parts; *part; part++)
        end = stpcpy(end, *part);
    return text;
}

bool text_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

struct texts text_split(const void *ctx, const char *text, const char *separators)
{
    struct texts parts = {0};

    while (*text) {
        const char *start = text;
        const char *end = text + strcspn(text, separators);

        text = *end ? end + 1 : end;
        while (start < end && isspace((unsigned char)*start))
            start++;
        while (start < end && isspace((unsigned char)end[-1]))
            end--;
        if (start < end)
            APPEND(ctx, parts.items, parts.count, text_copy(ctx, start, (size_t)(end - start)));
    }
    return parts;
}

const char *texts_join(const void *ctx, struct texts texts, const char *separator)
{
    struct buffer joined = {.ctx = ctx};

    for (size_t i = 0; i < texts.count; i++) {
        buffer_add_text(&joined, i ? separator : "");
        buffer_add_text(&joined, texts.items[i]);
    }
    return buffer_text(&joined);
}

bool texts_contain(struct texts texts, const char *text)
{
    for (size_t i = 0; i < texts.count; i++)
        if (text_equal(texts.items[i], text))
            return true;
    return false;
}

bool text_to_integer(const char *text, int64_t *value)
{
    char *end;

    if (!isdigit((unsigned char)text[*text == '-']))
        return false;
    errno = 0;
    long long parsed = strtoll(text, &end, 10);
    if (errno || *end)
        return false;
    *value = parsed;
    return true;
}

const char *text_of_size(const void *ctx, int64_t size)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)size;
    size_t unit = 0;

    for (; amount >= 1024 && unit + 1 < COUNT(units); unit++)
        amount /= 1024;
    return text_format(ctx, "%.4g %s", amount, units[unit]);
}

/* Most text is ASCII, which can be passed over eight bytes at a time. */
bool utf8_is_valid(struct bytes bytes)
{
    size_t at = 0;

    for (uint64_t eight; at + sizeof(eight) <= bytes.length; at += sizeof(eight)) {
        memcpy(&eight, bytes.data + at, sizeof(eight));
        if (eight & UINT64_C(0x8080808080808080))
            break;
    }
    while (at < bytes.length && !(bytes.data[at] & 0x80))
        at++;
    return at == bytes.length || !u8_check((const uint8_t *)bytes.data + at, bytes.length - at);
}

size_t utf8_bom_length(struct bytes bytes)
{
    return bytes.length >= 3 && memcmp(bytes.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

const char *text_from_bytes(const void *ctx, struct bytes bytes)
{
    struct buffer text = {.ctx = ctx};

    if (bytes.length && utf8_is_valid(bytes) && !memchr(bytes.data, '\0', bytes.length))
        return text_copy(ctx, bytes.data, bytes.length);
    for (size_t at = 0; at < bytes.length;) {
        size_t run = strnlen(bytes.data + at, bytes.length - at);
        const char *end = bytes.data + at + run;

        for (const char *from = bytes.data + at; from < end;) {
            const char *bad = (const char *)u8_check((const uint8_t *)from, (size_t)(end - from));

            buffer_add(&text, from, (size_t)((bad ? bad : end) - from));
            buffer_add_text(&text, bad ? "\uFFFD" : "");
            from = bad ? bad + 1 : end;
        }
        at += run + 1;
        buffer_add_text(&text, at <= bytes.length ? "\uFFFD" : "");
    }
    return buffer_text(&text);
}

const char *text_shorten(const void *ctx, const char *text, size_t limit)
{
    const char *last = text;
    size_t characters = 0;

    for (const char *at = text; *at; at++) {
        if (((unsigned char)*at & 0xC0) == 0x80)
            continue;
        if (characters++ == limit)
            return text_format(ctx, "%.*s…", (int)(last - text), text);
        last = at;
    }
    return text;
}

/* The number of bytes in the control character at `at`, or 0. */
static size_t control_length(const char *at)
{
    const unsigned char *byte = (const unsigned char *)at;

    if (byte[0] < 0x20 || byte[0] == 0x7F)
        return 1;
    return byte[0] == 0xC2 && byte[1] >= 0x80 && byte[1] < 0xA0 ? 2 : 0;
}

bool text_has_control(const char *text)
{
    for (; *text; text++)
        if (control_length(text))
            return true;
    return false;
}

const char *text_printable(const void *ctx, const char *text)
{
    const char *valid = text_from_bytes(ctx, bytes_of(text));
    struct buffer line = {.ctx = ctx};

    if (!text_has_control(valid))
        return valid;
    for (const char *at = valid; *at;) {
        size_t length = control_length(at);

        if (length)
            buffer_add_format(&line, "\\x%02x", (unsigned char)at[length - 1]);
        else
            buffer_add(&line, at, 1);
        at += length ? length : 1;
    }
    return buffer_text(&line);
}

const char *text_excerpt(const void *ctx, const char *text)
{
    const char *start = text_copy(ctx, text, strnlen(text, (size_t)(EXCERPT_CHARACTERS + 1) * 4));

    return text_shorten(ctx, text_printable(ctx, start), EXCERPT_CHARACTERS);
}
