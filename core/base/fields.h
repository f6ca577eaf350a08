/* Reads a JSON object into C variables, as declared:
 *
 *     TRY(fields_read(ctx, body, FIELDS(REQUIRED("path", &path), OPTIONAL("ttl", &ttl))));
 *
 * A member that is absent or null leaves its variable as it was. A member that is not declared is
 * refused, so that a misspelt name cannot fall back to a default. */
#pragma once

#include "core/base/json.h"

enum field_type {
    FIELD_TEXT,  /* a string with no NUL */
    FIELD_BYTES, /* any string */
    FIELD_TEXTS,
    FIELD_INTEGER,
    FIELD_BOOLEAN,
    FIELD_ANY,
};

struct field {
    const char *name;
    enum field_type type;
    void *target;
    bool required;
};

/* clang-format off */
#define FIELD_TYPE(target) _Generic((target),                                                      \
    const char **: FIELD_TEXT, struct bytes *: FIELD_BYTES, struct texts *: FIELD_TEXTS,           \
    int64_t *: FIELD_INTEGER, bool *: FIELD_BOOLEAN, const struct json **: FIELD_ANY)
#define REQUIRED(name, target) {name, FIELD_TYPE(target), target, true}
#define OPTIONAL(name, target) {name, FIELD_TYPE(target), target, false}
#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})
/* clang-format on */

MUST_USE const struct problem *fields_read(const void *ctx, const struct json *object,
                                           const struct field *fields);

/* Refuses `value` unless it is from `least` to `most`. */
MUST_USE const struct problem *field_check_range(const void *ctx, const char *name, int64_t value,
                                                 int64_t least, int64_t most);
