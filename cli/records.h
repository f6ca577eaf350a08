/* Errors from a file or a pipe, one at a time, in memory that does not grow with the input. */
#pragma once

#include "core/base/json.h"

struct records_order {
    int fd;
    const char *name;
    bool as_text;       /* a line is a message, and the indented lines after it are its stack */
    const char *source; /* for those */
};

struct record {
    struct bytes json; /* one line, without its break; it lasts until the next record is read */
    int64_t number;    /* of its line, or in an array, of its item */
};

enum record_kind {
    RECORD_READ,
    RECORD_PAUSE, /* the input has nothing for now; the next call waits for more */
    RECORD_END,
};

struct records *records_open(const void *ctx, const struct records_order *order);
MUST_USE const struct problem *records_next(struct records *records, enum record_kind *kind,
                                            struct record *record);

/* "line" or "item". */
const char *records_unit(const struct records *records);
int64_t records_bytes_read(const struct records *records);
