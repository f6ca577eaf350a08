#include "core/base64.h"

#include <sodium.h>

#include "core/base/memory.h"

const char *base64_encode(const void *ctx, struct bytes bytes)
{
    size_t size = sodium_base64_encoded_len(bytes.length, sodium_base64_VARIANT_ORIGINAL);

    return sodium_bin2base64(must(talloc_size(ctx, size)), size, (const unsigned char *)bytes.data,
                             bytes.length, sodium_base64_VARIANT_ORIGINAL);
}
