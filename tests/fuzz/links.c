/* The signed part of a link, and the base64 that it is written in. */
#include "core/base/escape.h"
#include "core/preview/token.h"
#include "tests/fuzz/fuzz.h"

static int64_t take_number(struct bytes *input, int width)
{
    uint64_t number = 0;

    while (width--)
        number = number << 8 | take_choice(input, 256);
    return (int64_t)number;
}

/* The rest of the input is pairs of a place and a byte to put there. A NUL cuts the token short. */
static const char *altered(const void *ctx, const char *token, struct bytes input)
{
    size_t length = strlen(token);
    char *copy = CONCAT(ctx, token, "AAAA");

    copy[length] = '\0';
    while (input.length > 1) {
        size_t place = take_choice(&input, length + 1);

        copy[place] = (char)('0' + take_choice(&input, 256));
    }
    return copy;
}

static void fuzz_token(struct scope *scope, struct bytes input)
{
    struct claims claims = {.key_id = 1}, read;
    const char *token;

    claims.project_id = take_number(&input, 8);
    claims.port = take_number(&input, 2);
    claims.revision = take_number(&input, 5);
    claims.deadline = scope->now - 100 + take_number(&input, 1);
    claims.link_id = take_number(&input, 8);
    HOLDS(!token_sign(scope, &claims, &token));
    HOLDS(token_verify(scope, token, &read) == (claims.deadline > scope->now));
    HOLDS(claims.deadline <= scope->now || memcmp(&read, &claims, sizeof(read)) == 0);

    const char *other = altered(scope, token, input);

    HOLDS(text_equal(other, token) || !token_verify(scope, other, &read));
}

static void fuzz_base64(const void *ctx, struct bytes input, const char *text)
{
    const char *decoded_text = base64url_decode_text(ctx, text);
    struct bytes decoded;

    HOLDS(is_text(decoded_text));
    HOLDS(base64_decode(ctx, bytes_of(base64_encode(ctx, input)), &decoded) &&
          same_bytes(decoded, input));
    HOLDS(text_equal(base64url_decode_text(ctx, base64url_encode(ctx, bytes_of(text))), text) ==
          is_text(text));
    /* Only white space can differ between two spellings of the same bytes. */
    if (strlen(text) == input.length && base64_decode(ctx, input, &decoded))
        HOLDS(text_equal(base64_encode(ctx, decoded),
                         texts_join(ctx, text_split(ctx, text, " \t\r\n\v\f"), "")));
}

void fuzz_links(struct scope *scope, struct bytes input)
{
    const char *text = text_copy(scope, input.data, input.length);

    HOLDS(!token_verify(scope, text, &(struct claims){0}));
    fuzz_token(scope, input);
    fuzz_base64(scope, input, text);
}
