#include "core/compress.h"

#define ZLIB_CONST
#include <brotli/encode.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

#include "core/base/memory.h"

enum {
    /* Below the first, the saving is less than a packet. Above the second, the first reader would
     * wait longer for the compression than it saves. */
    LEAST_TO_COMPRESS = 512,
    MOST_TO_COMPRESS = 16 << 20,
    /* Most copies are sent once or twice, and the first reader waits for them. On scripts, level 4
     * of either takes up to twice as long, to save 4 to 7 per cent. */
    LEVEL = 2,
    GZIP_WINDOW_BITS = 15 + 16,
    GZIP_MEMORY_LEVEL = 8
};

const char *encoding_name(enum encoding encoding)
{
    static const char *const names[] = {"identity", "gzip", "br"};

    return names[encoding];
}

bool encoding_pays(int64_t size)
{
    return size >= LEAST_TO_COMPRESS && size <= MOST_TO_COMPRESS;
}

static bool accepts(const char *header, enum encoding encoding)
{
    const char *name = encoding_name(encoding);
    size_t length = strlen(name);

    for (const char *coding = header; *(coding += strspn(coding, ", \t"));
         coding += strcspn(coding, ",")) {
        if (strcspn(coding, ",; \t") != length || strncasecmp(coding, name, length) != 0)
            continue;

        const char *quality = coding + length + strspn(coding + length, "; \t");

        return strncasecmp(quality, "q=", 2) != 0 || strtod(quality + 2, NULL) > 0;
    }
    return false;
}

enum encoding encoding_accepted(const char *header)
{
    if (header && accepts(header, ENCODING_BROTLI))
        return ENCODING_BROTLI;
    return header && accepts(header, ENCODING_GZIP) ? ENCODING_GZIP : ENCODING_IDENTITY;
}

static struct bytes gzip(const void *ctx, struct bytes bytes)
{
    z_stream stream = {.next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.length};

    if (deflateInit2(&stream, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        abort();
    stream.avail_out = (uInt)deflateBound(&stream, bytes.length);

    char *out = must(talloc_size(ctx, stream.avail_out));

    stream.next_out = (Bytef *)out;
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
        abort();
    deflateEnd(&stream);
    return (struct bytes){out, stream.total_out};
}

static struct bytes brotli(const void *ctx, struct bytes bytes)
{
    size_t length = BrotliEncoderMaxCompressedSize(bytes.length);
    char *out = must(talloc_size(ctx, length));

    if (!BrotliEncoderCompress(LEVEL, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, bytes.length,
                               (const uint8_t *)bytes.data, &length, (uint8_t *)out))
        abort();
    return (struct bytes){out, length};
}

struct bytes encoding_apply(const void *ctx, enum encoding encoding, struct bytes bytes)
{
    if (encoding == ENCODING_IDENTITY)
        return bytes;
    return encoding == ENCODING_GZIP ? gzip(ctx, bytes) : brotli(ctx, bytes);
}
