#include "core/base/escape.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <sodium.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

const char *html_escape(const void *ctx, const char *text)
{
    struct buffer html = {.ctx = ctx};

    while (*text) {
        size_t plain = strcspn(text, "&<>\"'");

        buffer_add(&html, text, plain);
        text += plain;
        if (*text)
            buffer_add_format(&html, "&#%d;", *text++);
    }
    return buffer_text(&html);
}

const char *url_encode_path(const void *ctx, const char *path)
{
    struct buffer url = {.ctx = ctx};

    for (; *path; path++) {
        if (isalnum((unsigned char)*path) || strchr("-._~/", *path))
            buffer_add(&url, path, 1);
        else
            buffer_add_format(&url, "%%%02X", (unsigned char)*path);
    }
    return buffer_text(&url);
}

char *url_decode(const void *ctx, struct bytes encoded)
{
    unsigned char *text = must(talloc_size(ctx, encoded.length + 1));
    size_t length = 0;

    for (size_t at = 0; at < encoded.length; at++, length++) {
        text[length] = (unsigned char)encoded.data[at];
        if (text[length] != '%')
            continue;
        if (at + 2 >= encoded.length ||
            sodium_hex2bin(&text[length], 1, &encoded.data[at + 1], 2, NULL, NULL, NULL) != 0 ||
            text[length] == '\0')
            return NULL;
        at += 2;
    }
    text[length] = '\0';
    return (char *)text;
}

const char *shell_quote(const void *ctx, const char *word)
{
    struct buffer quoted = {.ctx = ctx};

    buffer_add_text(&quoted, "'");
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add_text(&quoted, "'\\''");
        else
            buffer_add(&quoted, word, 1);
    }
    buffer_add_text(&quoted, "'");
    return buffer_text(&quoted);
}

/* It spells secrets, so it is libsodium's, whose time does not depend on the bytes. */
const char *base64url_encode(const void *ctx, struct bytes bytes)
{
    size_t size = sodium_base64_encoded_len(bytes.length, sodium_base64_VARIANT_URLSAFE_NO_PADDING);

    return sodium_bin2base64(must(talloc_size(ctx, size)), size, (const unsigned char *)bytes.data,
                             bytes.length, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

const char *base64_encode(const void *ctx, struct bytes bytes)
{
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes.length);
    char *text = must(talloc_size(ctx, length + 1));

    base64_encode_raw(text, bytes.length, (const uint8_t *)bytes.data);
    text[length] = '\0';
    return text;
}

static bool decode(const void *ctx, struct base64_decode_ctx *state, struct bytes encoded,
                   struct bytes *decoded)
{
    char *data = must(talloc_size(ctx, BASE64_DECODE_LENGTH(encoded.length) + 1));

    if (!base64_decode_update(state, &decoded->length, (uint8_t *)data, encoded.length,
                              encoded.data))
        return false;
    data[decoded->length] = '\0';
    decoded->data = data;
    return true;
}

const char *base64url_decode_text(const void *ctx, const char *encoded)
{
    struct base64_decode_ctx state;
    struct bytes text;

    base64url_decode_init(&state);
    if (!decode(ctx, &state, bytes_of(encoded), &text) ||
        !text_equal(encoded, base64url_encode(ctx, text)))
        return NULL;
    return strlen(text.data) == text.length && utf8_is_valid(text) ? text.data : NULL;
}

bool base64_decode(const void *ctx, struct bytes encoded, struct bytes *decoded)
{
    struct base64_decode_ctx state;

    base64_decode_init(&state);
    /* Nettle would take "A===". */
    return decode(ctx, &state, encoded, decoded) && base64_decode_final(&state) &&
           state.padding <= 2;
}
