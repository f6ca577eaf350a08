#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#include "core/base/json.h"
#include "core/base/memory.h"

static void print_to_buffer(void *buffer, const char *data, size_t length)
{
    buffer_add(buffer, data, length);
}

static void encode_string(const void *ctx, yajl_gen out, struct bytes string)
{
    if (!utf8_is_valid(string))
        string = bytes_of(text_from_bytes(ctx, string));
    yajl_gen_string(out, (const unsigned char *)string.data, string.length);
}

/* yajl prints 20 digits, which turns 0.1 into 0.10000000000000000555. */
static void encode_real(yajl_gen out, double real)
{
    char digits[32];

    if (!isfinite(real)) {
        yajl_gen_null(out);
        return;
    }
    snprintf(digits, sizeof(digits), "%.15g", real);
    if (strtod(digits, NULL) != real)
        snprintf(digits, sizeof(digits), "%.17g", real);
    yajl_gen_number(out, digits, strlen(digits));
}

/* yajl's own goes through printf, which is a tenth of the cost of a long list. */
static void encode_integer(yajl_gen out, int64_t integer)
{
    char digits[sizeof("-9223372036854775808")];
    char *end = digits + sizeof(digits);
    char *start = end;
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;

    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        *--start = '-';
    yajl_gen_number(out, start, (size_t)(end - start));
}

static void encode(const void *ctx, yajl_gen out, const struct json *value)
{
    switch (value->type) {
    case JSON_NULL:
        yajl_gen_null(out);
        break;
    case JSON_BOOLEAN:
        yajl_gen_bool(out, value->boolean);
        break;
    case JSON_INTEGER:
        encode_integer(out, value->integer);
        break;
    case JSON_REAL:
        encode_real(out, value->real);
        break;
    case JSON_STRING:
        encode_string(ctx, out, value->string);
        break;
    case JSON_ARRAY:
        yajl_gen_array_open(out);
        for (size_t i = 0; i < value->count; i++)
            encode(ctx, out, value->members[i].value);
        yajl_gen_array_close(out);
        break;
    case JSON_OBJECT:
        yajl_gen_map_open(out);
        for (size_t i = 0; i < value->count; i++) {
            encode_string(ctx, out, bytes_of(value->members[i].name));
            encode(ctx, out, value->members[i].value);
        }
        yajl_gen_map_close(out);
        break;
    }
}

static struct bytes encode_with(const void *ctx, const struct json *value, const char *ending)
{
    struct buffer text = {.ctx = ctx};
    yajl_gen out = must(yajl_gen_alloc(NULL));

    yajl_gen_config(out, yajl_gen_print_callback, print_to_buffer, &text);
    encode(ctx, out, json_of_json(ctx, value));
    yajl_gen_free(out);
    buffer_add_text(&text, ending);
    return buffer_bytes(&text);
}

struct bytes json_encode(const void *ctx, const struct json *value)
{
    return encode_with(ctx, value, "");
}

struct bytes json_line(const void *ctx, const struct json *value)
{
    return encode_with(ctx, value, "\n");
}
