/* JSON as a tree. A value belongs to the context that it was made on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/problem.h"
#include "core/base/text.h"

enum {
    JSON_MAX_DEPTH = 64,
    JSON_MAX_VALUES = 1000000,
};

enum json_type {
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_INTEGER,
    JSON_REAL,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
};

struct json_member {
    const char *name; /* NULL in an array */
    const struct json *value;
};

struct json {
    enum json_type type;
    union {
        bool boolean;
        int64_t integer;
        double real;
        struct bytes string; /* followed by a NUL, but may hold NULs too */
        struct {
            struct json_member *members;
            size_t count;
        };
    };
};

/* Reads one value, after an optional BOM. Refuses invalid UTF-8, repeated names, and more nesting
 * or values than the limits above. */
MUST_USE const struct problem *json_parse(const void *ctx, struct bytes text,
                                          const struct json **value);

/* The same, but of a repeated name the last wins, as loggers that write one expect. */
MUST_USE const struct problem *json_parse_lenient(const void *ctx, struct bytes text,
                                                  const struct json **value);

/* Compact and always valid: bytes that are not UTF-8 become U+FFFD. NULL is written as null. */
struct bytes json_encode(const void *ctx, const struct json *value);
/* The same, and a line break. */
struct bytes json_line(const void *ctx, const struct json *value);

/* These three take NULL or a value of another type, and then give NULL or `fallback`. */
const struct json *json_get(const struct json *object, const char *name);
const char *json_get_text(const struct json *object, const char *name);
int64_t json_get_integer(const struct json *object, const char *name, int64_t fallback);

struct json *json_object(const void *ctx);
struct json *json_array(const void *ctx);
/* An array with room for this many small objects to be made on it, in one allocation. */
struct json *json_array_for(const void *ctx, size_t objects);

/* Strings are not copied, so they must outlive the tree. A NULL string gives null. */
const struct json *json_of_text(const void *ctx, const char *text);
const struct json *json_of_bytes(const void *ctx, struct bytes string);
const struct json *json_of_texts(const void *ctx, struct texts texts);
const struct json *json_of_integer(const void *ctx, int64_t integer);
const struct json *json_of_real(const void *ctx, double real);
const struct json *json_of_boolean(const void *ctx, bool boolean);
const struct json *json_of_json(const void *ctx, const struct json *value);
/* RFC 3339, or null for 0. */
const struct json *json_of_time(const void *ctx, int64_t time);

/* clang-format off */
/* C gives `true` and comparisons the type int, so cast those to bool. */
#define JSON_OF(ctx, value) _Generic((value),                                                      \
    char *: json_of_text, const char *: json_of_text,                                              \
    struct bytes: json_of_bytes, struct texts: json_of_texts,                                      \
    bool: json_of_boolean, double: json_of_real,                                                   \
    struct json *: json_of_json, const struct json *: json_of_json,                                \
    default: json_of_integer)(ctx, value)
/* clang-format on */

/* Adds a member, which the object must not have yet, or an item. */
#define JSON_SET(object, name, value) json_add(object, name, JSON_OF(object, value))
#define JSON_PUSH(array, value) json_add(array, NULL, JSON_OF(array, value))
void json_add(struct json *container, const char *name, const struct json *value);
