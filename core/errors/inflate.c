#include "core/errors/inflate.h"

#define ZLIB_CONST

#include <brotli/decode.h>
#include <strings.h>
#include <zlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum {
    CHUNK = 65536,
    GZIP_OR_ZLIB = MAX_WBITS + 32,
};

/* These return false if the input is broken or cut off. */

static bool undo_zlib(struct bytes input, size_t limit, struct buffer *output)
{
    z_stream stream = {.next_in = (const Bytef *)input.data, .avail_in = (uInt)input.length};
    int status = inflateInit2(&stream, GZIP_OR_ZLIB);

    while (status == Z_OK && output->length <= limit) {
        stream.next_out = (Bytef *)buffer_reserve(output, CHUNK);
        stream.avail_out = CHUNK;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_advance(output, CHUNK - stream.avail_out);
        /* Gzip files may be joined end to end. */
        if (status == Z_STREAM_END && stream.avail_in)
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static bool undo_brotli(struct bytes input, size_t limit, struct buffer *output)
{
    BrotliDecoderState *decoder = must(BrotliDecoderCreateInstance(NULL, NULL, NULL));
    BrotliDecoderResult result = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
    const uint8_t *next_in = (const uint8_t *)input.data;

    while (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT && output->length <= limit) {
        uint8_t *next_out = (uint8_t *)buffer_reserve(output, CHUNK);
        size_t room = CHUNK;

        result =
            BrotliDecoderDecompressStream(decoder, &input.length, &next_in, &room, &next_out, NULL);
        buffer_advance(output, CHUNK - room);
    }
    BrotliDecoderDestroyInstance(decoder);
    return result == BROTLI_DECODER_RESULT_SUCCESS && !input.length;
}

const struct problem *inflate_body(const void *ctx, const char *encoding, int64_t limit,
                                   struct bytes *body)
{
    struct buffer output = {.ctx = ctx};
    bool whole;

    if (!encoding || !*encoding || strcasecmp(encoding, "identity") == 0)
        return NULL;
    if (strcasecmp(encoding, "gzip") == 0 || strcasecmp(encoding, "deflate") == 0)
        whole = undo_zlib(*body, (size_t)limit, &output);
    else if (strcasecmp(encoding, "br") == 0)
        whole = undo_brotli(*body, (size_t)limit, &output);
    else
        return problem_new(ctx, PROBLEM_UNSUPPORTED, "unsupported_encoding",
                           "The Content-Encoding \"%s\" is not supported. Use gzip, deflate or br.",
                           text_excerpt(ctx, encoding));
    if (output.length > (size_t)limit)
        return problem_new(ctx, PROBLEM_TOO_LARGE, "body_too_large",
                           "The body expands to more than errors.body_size, which is %s. Send "
                           "less at once.",
                           text_of_size(ctx, limit));
    if (!whole)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_encoding",
                           "The body is not whole, valid %s. Check its Content-Encoding.",
                           encoding);
    *body = buffer_bytes(&output);
    return NULL;
}
