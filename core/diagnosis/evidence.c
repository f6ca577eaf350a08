#include "core/diagnosis/evidence.h"

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/diagnosis/evidence_rows.h"
#include "sql/store.h"

#define MARGIN (15 * MINUTE_MS)
#define LONGEST_WINDOW DAY_MS

enum {
    OPENING_GROUPS = 30
};

static const struct problem *resolve_error(struct scope *scope, const char *id,
                                           struct subject *subject)
{
    struct error error;

    TRY(error_get(scope, id, &error));
    *subject =
        (struct subject){error.id, error.group_id, clock_later(TIME_OF_ID(error.id) - MARGIN, 0),
                         TIME_OF_ID(error.id) + MARGIN};
    return NULL;
}

static const struct problem *resolve_group(struct scope *scope, const char *id,
                                           struct subject *subject)
{
    struct group group;

    TRY(group_get(scope, id, &group));
    subject->group_id = group.id;
    subject->error_id = group.last_error_id;
    subject->to = TIME_OF_ID(subject->error_id) + MARGIN;
    subject->from =
        clock_later(clock_later(group.first_seen - MARGIN, subject->to - LONGEST_WINDOW), 0);
    return store_outcome(scope, NULL);
}

static const struct problem *resolve_window(struct scope *scope, const struct subject_order *order,
                                            struct subject *subject)
{
    TRY(time_read(scope, "from", order->from, &subject->from));
    TRY(time_read(scope, "to", order->to, &subject->to));
    if (subject->from >= subject->to || subject->to - subject->from > LONGEST_WINDOW)
        return problem_new(scope, PROBLEM_INVALID, "invalid_window",
                           "\"to\" must be after \"from\", by at most 24 hours.");
    return NULL;
}

const struct problem *evidence_resolve(struct scope *scope, const struct subject_order *order,
                                       struct subject *subject)
{
    *subject = (struct subject){0};
    if (!!order->error_id + !!order->group_id + !!order->from != 1 || !order->from != !order->to)
        return problem_new(scope, PROBLEM_INVALID, "invalid_subject",
                           "Give one of \"error_id\", \"group_id\", or both \"from\" and \"to\".");
    if (order->error_id)
        return resolve_error(scope, order->error_id, subject);
    if (order->group_id)
        return resolve_group(scope, order->group_id, subject);
    return resolve_window(scope, order, subject);
}

const struct problem *evidence_opening(struct scope *scope, const struct subject *subject,
                                       size_t budget, const struct json **material)
{
    struct error_filter filter = {.window = {subject->from, subject->to}};
    const struct json *chosen = NULL;
    struct evidence_call call;
    struct error error;
    bool cut;

    TRY(store_begin_read(scope));
    call_start(&call, scope, subject, budget);
    call_set_window(&call, filter.window);
    if (error_find(scope, subject->error_id, &error))
        chosen = evidence_whole_error(scope, &error, call.room / 2, &cut);
    call_set(&call, "chosen_error", chosen);
    evidence_add_digest(&call, &filter, DIGEST_OPENING, OPENING_GROUPS);
    *material = call.result;
    return store_end(scope, NULL);
}

static const struct problem *find_tool(const void *ctx, const char *name,
                                       const struct evidence_tool **tool)
{
    struct texts names = {0};

    for (*tool = evidence_tools; (*tool)->name; ++*tool) {
        if (text_equal((*tool)->name, name))
            return NULL;
        APPEND(ctx, names.items, names.count, (*tool)->name);
    }
    return problem_new(ctx, PROBLEM_NOT_FOUND, "unknown_tool",
                       "There is no tool \"%s\". The tools are: %s.", text_excerpt(ctx, name),
                       texts_join(ctx, names, ", "));
}

/* Small models send "" for an argument that they do not want, and put numbers in quotes. */
static const struct json *tidy_arguments(const void *ctx, const struct json *arguments)
{
    struct json *tidy = json_object(ctx);
    int64_t limit;

    if (!arguments || arguments->type == JSON_NULL)
        return tidy;
    if (arguments->type != JSON_OBJECT)
        return arguments;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *name = arguments->members[i].name;
        const char *text = json_get_text(arguments, name);

        if (text && text_equal(name, "limit") && text_to_integer(text, &limit))
            JSON_SET(tidy, name, limit);
        else if (!text || *text)
            JSON_SET(tidy, name, arguments->members[i].value);
    }
    return tidy;
}

const struct problem *evidence_run(struct scope *scope, const struct subject *subject,
                                   const char *tool, const struct json *arguments, size_t budget,
                                   const struct json **result)
{
    const struct evidence_tool *found;
    struct evidence_call call;

    TRY(find_tool(scope, tool, &found));
    TRY(store_begin_read(scope));
    call_start(&call, scope, subject, budget);
    call.arguments = tidy_arguments(scope, arguments);
    *result = call.result;
    return store_end(scope, found->run(&call));
}

enum citation evidence_find(struct scope *scope, const char *id)
{
    int64_t number;

    if (!id || !id_parse(id, &number))
        return CITES_NOTHING;
    if (store_get(scope, Q_error_by_id, IN(number), NULL))
        return CITES_ERROR;
    return store_get(scope, Q_error_group_standing, IN(number), NULL) ? CITES_GROUP : CITES_NOTHING;
}
