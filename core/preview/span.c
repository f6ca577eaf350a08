#include "core/preview/span.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const char *span_end(struct bytes span)
{
    return span.data + span.length;
}

struct bytes span_between(const char *start, const char *end)
{
    return (struct bytes){start, (size_t)(end - start)};
}

bool span_at(struct bytes span, const char *set)
{
    for (; span.length && *set; set++)
        if (*set == *span.data)
            return true;
    return false;
}

struct bytes span_trim(struct bytes span)
{
    span_take_while(&span, SPAN_SPACE);
    while (span.length && span_at((struct bytes){span_end(span) - 1, 1}, SPAN_SPACE))
        span.length--;
    return span;
}

static int lower(char byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

bool span_starts(struct bytes span, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (i == span.length || lower(span.data[i]) != lower(prefix[i]))
            return false;
    return true;
}

bool span_is(struct bytes span, const char *words)
{
    while (span.length && *words) {
        size_t length = strcspn(words, " ");

        if (length == span.length && strncasecmp(span.data, words, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool span_holds(struct bytes span, const char *text)
{
    return span.length && memmem(span.data, span.length, text, strlen(text));
}

struct bytes span_take(struct bytes *span, size_t length)
{
    struct bytes taken = {span->data, length < span->length ? length : span->length};

    if (taken.length)
        *span = span_between(span_end(taken), span_end(*span));
    return taken;
}

struct bytes span_take_while(struct bytes *span, const char *set)
{
    struct bytes taken = {span->data, 0};

    while (span_at(*span, set))
        taken.length += span_take(span, 1).length;
    return taken;
}

struct bytes span_take_until(struct bytes *span, const char *set)
{
    struct bytes taken = {span->data, 0};

    while (span->length && !span_at(*span, set))
        taken.length += span_take(span, 1).length;
    return taken;
}

struct bytes span_take_word(struct bytes *span, const char *also)
{
    struct bytes taken = {span->data, 0};

    while (span->length &&
           (isalnum((unsigned char)*span->data) || (*span->data & 0x80) || span_at(*span, also)))
        taken.length += span_take(span, 1).length;
    return taken;
}

struct bytes span_take_quoted(struct bytes *span)
{
    const char ends[] = {*span_take(span, 1).data, '\n', '\0'};
    struct bytes inside = {span->data, 0};

    while (span->length && !span_at(*span, ends)) {
        size_t escape = span_starts(*span, "\\\r\n") ? 3 : 2;

        inside.length += span_take(span, *span->data == '\\' ? escape : 1).length;
    }
    span_take(span, 1);
    return inside;
}

bool span_skip(struct bytes *span, const char *prefix)
{
    return span_starts(*span, prefix) && span_take(span, strlen(prefix)).length;
}

void span_skip_past(struct bytes *span, const char *text)
{
    const char *found = span->length ? memmem(span->data, span->length, text, strlen(text)) : NULL;

    span_take(span, found ? (size_t)(found - span->data) + strlen(text) : span->length);
}
