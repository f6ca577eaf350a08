/* The stored errors. Warnings and lesser log lines are rows of the same kind. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"
#include "core/page.h"

enum level {
    LEVEL_DEBUG,
    LEVEL_INFO,
    LEVEL_WARNING,
    LEVEL_ERROR,
    LEVEL_FATAL,
    LEVEL_COUNT,
};

const char *level_name(int64_t level);
/* Takes the names of common loggers, in any letter case. */
bool level_parse(const char *name, int64_t *level);

/* An id holds its error's time above this many bits. */
#define ERROR_SERIAL_BITS 20
#define FIRST_ID_AT(time) ((time) << ERROR_SERIAL_BITS)
#define LAST_ID_AT(time) (FIRST_ID_AT(time) | ((INT64_C(1) << ERROR_SERIAL_BITS) - 1))
#define TIME_OF_ID(id) ((id) >> ERROR_SERIAL_BITS)

struct error {
    int64_t id;
    int64_t group_id;
    int64_t level;
    int64_t received_at;
    const char *source;      /* may be empty */
    const char *environment; /* likewise */
    const char *release;     /* may be NULL, as may all below but the message */
    const char *trace_id;
    const char *message;
    const char *stack;
    const char *context; /* a JSON object, as text */
};

struct errors {
    struct error *items;
    size_t count;
};

/* Both ends are inside it. */
struct window {
    int64_t from;
    int64_t to;
};

/* Besides the window, what is 0 or NULL lets everything through. */
struct error_filter {
    struct window window;
    int64_t group_id;
    int64_t levels; /* a bit for each */
    const char *source;
    const char *environment;
    const char *release;
    const char *trace_id;
    const char *words; /* whole words and "quoted phrases", all of which must be there */
};

/* A filter as a caller wrote it. Any part may be NULL. */
struct filter_order {
    const char *from;
    const char *to;
    const char *group_id;
    const char *level; /* names, with commas between */
};

/* Reads those parts into `filter`. The window's missing ends stay as they were. */
MUST_USE const struct problem *error_filter_read(const void *ctx, const struct filter_order *order,
                                                 struct error_filter *filter);

bool error_find(struct scope *scope, int64_t id, struct error *error);
MUST_USE const struct problem *error_get(struct scope *scope, const char *id, struct error *error);

/* Newest first. */
MUST_USE const struct problem *error_list(struct scope *scope, const struct error_filter *filter,
                                          struct page *page, struct errors *errors);

/* Reads the next of `rows`, whose columns are those of the table. */
struct rows;
bool error_next(struct rows *rows, struct error *error);

/* The bytes of its long texts, which is what indexing it costs. */
size_t error_size(const struct error *error);

struct json *error_to_json(const void *ctx, const struct error *error);
