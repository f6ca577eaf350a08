/* The parameters and result columns of a query, typed by the C values that are given:
 *
 *     store_get(scope, Q_content_by_hash, IN(project_id, sha256), OUT(&id, &size, &is_utf8))
 *
 * A NULL string binds as NULL. A NULL column reads as 0, false, a NULL string or no bytes. Strings
 * and bytes that are read belong to the scope. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"

enum sql_type {
    SQL_END,
    SQL_INTEGER,
    SQL_BOOLEAN,
    SQL_REAL,
    SQL_TEXT,
    SQL_BLOB,
};

struct sql_in {
    enum sql_type type;
    union {
        int64_t integer;
        double real;
        const char *text;
        struct bytes blob;
    };
};

struct sql_out {
    enum sql_type type;
    void *target;
};

static inline struct sql_in sql_integer(int64_t integer)
{
    return (struct sql_in){.type = SQL_INTEGER, .integer = integer};
}

static inline struct sql_in sql_real(double real)
{
    return (struct sql_in){.type = SQL_REAL, .real = real};
}

static inline struct sql_in sql_text(const char *text)
{
    return (struct sql_in){.type = SQL_TEXT, .text = text};
}

static inline struct sql_in sql_blob(struct bytes blob)
{
    return (struct sql_in){.type = SQL_BLOB, .blob = blob};
}

/* clang-format off */
#define SQL_IN(value) _Generic((value), char *: sql_text, const char *: sql_text,                  \
    struct bytes: sql_blob, double: sql_real, default: sql_integer)(value),
#define SQL_OUT(target) {_Generic((target), int64_t *: SQL_INTEGER, bool *: SQL_BOOLEAN,           \
    double *: SQL_REAL, const char **: SQL_TEXT, struct bytes *: SQL_BLOB), target},

#define IN(...) ((const struct sql_in[]){SQL_EACH(SQL_IN, __VA_ARGS__) {0}})
#define OUT(...) ((const struct sql_out[]){SQL_EACH(SQL_OUT, __VA_ARGS__) {0}})

/* Applies a macro to each of up to 24 arguments. */
#define SQL_EACH(f, ...) SQL_EACH_OF(SQL_COUNT(__VA_ARGS__))(f, __VA_ARGS__)
#define SQL_EACH_OF(count) SQL_EACH_NAMED(count)
#define SQL_EACH_NAMED(count) SQL_EACH_##count
#define SQL_COUNT(...) SQL_25TH(__VA_ARGS__, \
    24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define SQL_25TH( \
    a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, count, ...) count
#define SQL_EACH_1(f, a) f(a)
#define SQL_EACH_2(f, a, ...) f(a) SQL_EACH_1(f, __VA_ARGS__)
#define SQL_EACH_3(f, a, ...) f(a) SQL_EACH_2(f, __VA_ARGS__)
#define SQL_EACH_4(f, a, ...) f(a) SQL_EACH_3(f, __VA_ARGS__)
#define SQL_EACH_5(f, a, ...) f(a) SQL_EACH_4(f, __VA_ARGS__)
#define SQL_EACH_6(f, a, ...) f(a) SQL_EACH_5(f, __VA_ARGS__)
#define SQL_EACH_7(f, a, ...) f(a) SQL_EACH_6(f, __VA_ARGS__)
#define SQL_EACH_8(f, a, ...) f(a) SQL_EACH_7(f, __VA_ARGS__)
#define SQL_EACH_9(f, a, ...) f(a) SQL_EACH_8(f, __VA_ARGS__)
#define SQL_EACH_10(f, a, ...) f(a) SQL_EACH_9(f, __VA_ARGS__)
#define SQL_EACH_11(f, a, ...) f(a) SQL_EACH_10(f, __VA_ARGS__)
#define SQL_EACH_12(f, a, ...) f(a) SQL_EACH_11(f, __VA_ARGS__)
#define SQL_EACH_13(f, a, ...) f(a) SQL_EACH_12(f, __VA_ARGS__)
#define SQL_EACH_14(f, a, ...) f(a) SQL_EACH_13(f, __VA_ARGS__)
#define SQL_EACH_15(f, a, ...) f(a) SQL_EACH_14(f, __VA_ARGS__)
#define SQL_EACH_16(f, a, ...) f(a) SQL_EACH_15(f, __VA_ARGS__)
#define SQL_EACH_17(f, a, ...) f(a) SQL_EACH_16(f, __VA_ARGS__)
#define SQL_EACH_18(f, a, ...) f(a) SQL_EACH_17(f, __VA_ARGS__)
#define SQL_EACH_19(f, a, ...) f(a) SQL_EACH_18(f, __VA_ARGS__)
#define SQL_EACH_20(f, a, ...) f(a) SQL_EACH_19(f, __VA_ARGS__)
#define SQL_EACH_21(f, a, ...) f(a) SQL_EACH_20(f, __VA_ARGS__)
#define SQL_EACH_22(f, a, ...) f(a) SQL_EACH_21(f, __VA_ARGS__)
#define SQL_EACH_23(f, a, ...) f(a) SQL_EACH_22(f, __VA_ARGS__)
#define SQL_EACH_24(f, a, ...) f(a) SQL_EACH_23(f, __VA_ARGS__)
/* clang-format on */
