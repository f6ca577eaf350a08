#include "core/errors/errors.h"

#include <string.h>
#include <strings.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/errors/search.h"
#include "core/errors/times.h"
#include "sql/store.h"

/* Each level's own name comes first. */
static const char *const level_names[LEVEL_COUNT][10] = {
    {"debug", "trace", "verbose", "silly", "fine", "finer", "finest", "dbg"},
    {"info", "information", "informational", "notice", "log", "http", "success", "inf"},
    {"warning", "warn", "wrn"},
    {"error", "err", "severe", "exception"},
    {"fatal", "critical", "crit", "panic", "dpanic", "alert", "emerg", "emergency"},
};

const char *level_name(int64_t level)
{
    return level_names[level][0];
}

bool level_parse(const char *name, int64_t *level)
{
    for (int64_t i = 0; i < LEVEL_COUNT; i++) {
        for (const char *const *known = level_names[i]; *known; known++) {
            if (strcasecmp(*known, name) == 0) {
                *level = i;
                return true;
            }
        }
    }
    return false;
}

static const struct problem *read_levels(const void *ctx, const char *text, int64_t *levels)
{
    struct texts names = text_split(ctx, text ? text : "", ",");
    int64_t level;

    for (size_t i = 0; i < names.count; i++) {
        if (!level_parse(names.items[i], &level))
            return problem_new(ctx, PROBLEM_INVALID, "invalid_level",
                               "There is no level \"%s\". The levels are fatal, error, warning, "
                               "info and debug.",
                               text_excerpt(ctx, names.items[i]));
        *levels |= INT64_C(1) << level;
    }
    return NULL;
}

const struct problem *error_filter_read(const void *ctx, const struct filter_order *order,
                                        struct error_filter *filter)
{
    TRY(time_read(ctx, "from", order->from, &filter->window.from));
    TRY(time_read(ctx, "to", order->to, &filter->window.to));
    if (order->from && order->to && filter->window.from > filter->window.to)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_window",
                           "\"from\" is after \"to\". Swap them.");
    if (order->group_id && (!id_parse(order->group_id, &filter->group_id) || !filter->group_id))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_id",
                           "\"group_id\" must be a group's id, of 16 hex digits, not \"%s\".",
                           text_excerpt(ctx, order->group_id));
    return read_levels(ctx, order->level, &filter->levels);
}

bool error_next(struct rows *rows, struct error *error)
{
    return rows_next(rows, OUT(&error->id, &error->group_id, &error->level, &error->received_at,
                               &error->source, &error->environment, &error->release,
                               &error->trace_id, &error->message, &error->stack, &error->context));
}

bool error_find(struct scope *scope, int64_t id, struct error *error)
{
    struct rows *rows = store_rows(scope, Q_error_by_id, IN(id));
    bool found = error_next(rows, error);

    talloc_free(rows);
    return found;
}

const struct problem *error_get(struct scope *scope, const char *id, struct error *error)
{
    int64_t number;

    if (id_parse(id, &number) && error_find(scope, number, error))
        return NULL;
    return store_outcome(scope, problem_new(scope, PROBLEM_NOT_FOUND, "error_not_found",
                                            "There is no error \"%s\". Take an id from a list of "
                                            "errors; old ones are removed.",
                                            text_excerpt(scope, id)));
}

const struct problem *error_list(struct scope *scope, const struct error_filter *filter,
                                 struct page *page, struct errors *errors)
{
    int64_t first = FIRST_ID_AT(filter->window.from);
    int64_t last = LAST_ID_AT(filter->window.to);
    int64_t before = INT64_MAX;
    const char *query;
    struct error error;

    TRY(page_after_number(scope, page, &before));
    TRY(search_query(scope, filter, &query));
    if (before <= last)
        last = before > 0 ? before - 1 : 0;

    struct rows *rows =
        query ? store_rows(scope, Q_error_list_matching, IN(first, last, page->limit + 1, query))
              : store_rows(scope, Q_error_list, IN(first, last, page->limit + 1));

    *errors = (struct errors){0};
    while (error_next(rows, &error))
        APPEND(scope, errors->items, errors->count, error);
    if (page_overflowed(page, &errors->count))
        page->next = page_number(scope, errors->items[errors->count - 1].id);
    return store_outcome(scope, NULL);
}

size_t error_size(const struct error *error)
{
    return strlen(error->message) + (error->stack ? strlen(error->stack) : 0) +
           (error->context ? strlen(error->context) : 0);
}

struct json *error_to_json(const void *ctx, const struct error *error)
{
    struct json *json = json_object(ctx);
    const struct json *context = NULL;

    if (error->context && json_parse_lenient(json, bytes_of(error->context), &context))
        context = json_of_text(json, error->context);
    JSON_SET(json, "id", id_format(json, error->id));
    JSON_SET(json, "group_id", id_format(json, error->group_id));
    JSON_SET(json, "timestamp", clock_format(json, TIME_OF_ID(error->id)));
    JSON_SET(json, "level", level_name(error->level));
    JSON_SET(json, "message", error->message);
    JSON_SET(json, "source", *error->source ? error->source : NULL);
    JSON_SET(json, "environment", *error->environment ? error->environment : NULL);
    JSON_SET(json, "release", error->release);
    JSON_SET(json, "trace_id", error->trace_id);
    JSON_SET(json, "stack", error->stack);
    JSON_SET(json, "context", context);
    JSON_SET(json, "received_at", json_of_time(json, error->received_at));
    return json;
}
