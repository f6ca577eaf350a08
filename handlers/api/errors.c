/* Reading errors and their groups. */
#include "handlers/api/handlers.h"

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/errors/groups.h"
#include "core/errors/times.h"

static const struct problem *read_filter(const struct request *req, struct error_filter *filter)
{
    struct filter_order order = {0};

    *filter = (struct error_filter){.window = {0, LATEST_TIME}};
    TRY(request_query(req, "from", &order.from));
    TRY(request_query(req, "to", &order.to));
    TRY(request_query(req, "level", &order.level));
    TRY(request_query(req, "group_id", &order.group_id));
    TRY(request_query(req, "source", &filter->source));
    TRY(request_query(req, "environment", &filter->environment));
    TRY(request_query(req, "release", &filter->release));
    TRY(request_query(req, "trace_id", &filter->trace_id));
    TRY(request_query(req, "q", &filter->words));
    return error_filter_read(req->scope, &order, filter);
}

const struct problem *errors_list(struct request *req, struct response *res)
{
    struct json *items = json_array(req->scope);
    struct error_filter filter;
    struct errors errors;
    struct page page;

    TRY(read_filter(req, &filter));
    TRY(request_page(req, 100, &page));
    TRY(error_list(req->scope, &filter, &page, &errors));
    for (size_t i = 0; i < errors.count; i++)
        JSON_PUSH(items, error_to_json(items, &errors.items[i]));
    return respond_page(res, "errors", items, &page);
}

const struct problem *errors_get(struct request *req, struct response *res)
{
    struct error error;

    TRY(error_get(req->scope, request_param(req, "id"), &error));
    return respond_json(res, 200, error_to_json(req->scope, &error));
}

static const struct json *trend_to_json(const void *ctx, const struct steps *steps,
                                        const int64_t *counts)
{
    struct json *trend = json_object(ctx);
    struct json *list = json_array(trend);

    for (size_t i = 0; i < steps->count; i++)
        JSON_PUSH(list, counts[i]);
    JSON_SET(trend, "from",
             clock_format(trend, steps->window.from / steps->length * steps->length));
    JSON_SET(trend, "step_seconds", steps->length / SECOND_MS);
    JSON_SET(trend, "counts", list);
    return trend;
}

static const struct json *group_to_json(const void *ctx, const struct groups *groups, size_t index)
{
    const struct group *group = &groups->items[index];
    struct json *json = json_object(ctx);

    JSON_SET(json, "id", id_format(json, group->id));
    JSON_SET(json, "title", group->title);
    JSON_SET(json, "level", level_name(group->level));
    JSON_SET(json, "source", *group->source ? group->source : NULL);
    JSON_SET(json, "grouped_by", group->grouped_by);
    JSON_SET(json, "count", group->count);
    JSON_SET(json, "total", group->seen);
    JSON_SET(json, "first_seen", json_of_time(json, group->first_seen));
    JSON_SET(json, "last_seen", json_of_time(json, group->last_seen));
    JSON_SET(json, "last_error_id", id_format(json, group->last_error_id));
    JSON_SET(json, "trend", trend_to_json(json, &groups->steps, group->trend));
    return json;
}

const struct problem *errors_list_groups(struct request *req, struct response *res)
{
    struct json *items = json_array(req->scope);
    const char *sort = "count";
    struct error_filter filter;
    struct groups groups;
    struct page page;

    TRY(read_filter(req, &filter));
    TRY(request_page(req, 100, &page));
    TRY(request_query(req, "sort", &sort));
    if (!text_equal(sort, "count") && !text_equal(sort, "last_seen"))
        return problem_new(req->scope, PROBLEM_INVALID, "invalid_query",
                           "\"sort\" must be count or last_seen.");
    if (filter.release || filter.trace_id)
        return problem_new(req->scope, PROBLEM_INVALID, "invalid_query",
                           "Groups are not counted by release or trace. Ask /errors for those.");
    TRY(group_list(req->scope, &filter,
                   text_equal(sort, "count") ? GROUPS_BY_COUNT : GROUPS_BY_LAST_SEEN, &page,
                   &groups));
    for (size_t i = 0; i < groups.count; i++)
        JSON_PUSH(items, group_to_json(items, &groups, i));
    return respond_page(res, "groups", items, &page);
}

const struct problem *errors_get_group(struct request *req, struct response *res)
{
    struct error_filter filter;
    struct groups one;

    TRY(read_filter(req, &filter));
    TRY(group_describe(req->scope, request_param(req, "id"), &filter, &one));
    return respond_json(res, 200, group_to_json(req->scope, &one, 0));
}
