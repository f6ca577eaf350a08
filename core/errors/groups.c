#include "core/errors/groups.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/errors/search.h"
#include "core/errors/times.h"
#include "sql/store.h"

enum {
    TREND_STEPS = 31,
    SEARCHED_ERRORS = 5000,
};

bool group_find(struct scope *scope, int64_t id, struct group *group)
{
    *group = (struct group){.id = id};
    return store_get(scope, Q_error_group_by_id, IN(id),
                     OUT(&group->grouped_by, &group->title, &group->source, &group->level,
                         &group->first_seen, &group->last_seen, &group->seen,
                         &group->last_error_id));
}

const struct problem *group_get(struct scope *scope, const char *id, struct group *group)
{
    int64_t number;

    if (id_parse(id, &number) && group_find(scope, number, group))
        return NULL;
    return store_outcome(scope, problem_new(scope, PROBLEM_NOT_FOUND, "group_not_found",
                                            "There is no group \"%s\". Take an id from a list of "
                                            "groups; a group goes with its last error.",
                                            text_excerpt(scope, id)));
}

static int64_t error_at_end(struct scope *scope, enum query query, int64_t id, struct window window)
{
    int64_t error_id = 0;

    store_get(scope, query, IN(id, FIRST_ID_AT(window.from), LAST_ID_AT(window.to)),
              OUT(&error_id));
    return error_id;
}

int64_t group_first_error(struct scope *scope, int64_t id, struct window window)
{
    return error_at_end(scope, Q_error_first_of_group, id, window);
}

int64_t group_last_error(struct scope *scope, int64_t id, struct window window)
{
    return error_at_end(scope, Q_error_last_of_group, id, window);
}

/* A group's place in a list: the higher rank first, then the higher id. */
struct place {
    int64_t rank;
    int64_t id;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;

    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    return (a->id < b->id) - (a->id > b->id);
}

/* The present is a little ahead if a sender's clock is. */
static void end_at_present(struct scope *scope, struct window *window)
{
    int64_t newest_id = 0;

    store_get(scope, Q_error_id_range, NULL, OUT(&(int64_t){0}, &newest_id));

    int64_t present = TIME_OF_ID(newest_id) > scope->now ? TIME_OF_ID(newest_id) : scope->now;

    if (window->to > present)
        window->to = present;
}

/* A cursor holds the window's end too, so that new errors do not move groups between pages. */
static const struct problem *read_cursor(struct scope *scope, const struct page *page,
                                         struct window *window, struct place *after)
{
    if (!page->after) {
        end_at_present(scope, window);
        return NULL;
    }

    struct texts parts = text_split(scope, page->after, " ");

    if (parts.count != 3 || !text_to_integer(parts.items[0], &window->to) || window->to < 0 ||
        window->to > LATEST_TIME || !text_to_integer(parts.items[1], &after->rank) ||
        !text_to_integer(parts.items[2], &after->id))
        return page_bad_cursor(scope);
    return NULL;
}

static const struct problem *keep_matches(struct scope *scope, const struct error_filter *filter,
                                          struct tallies *tallies)
{
    struct tallies kept = {0};
    const char *query;
    int64_t id;

    TRY(search_query(scope, filter, &query));
    if (!query)
        return NULL;

    struct rows *rows =
        store_rows(scope, Q_error_group_matching,
                   IN(FIRST_ID_AT(filter->window.from), LAST_ID_AT(filter->window.to),
                      SEARCHED_ERRORS, query, filter->words));

    while (rows_next(rows, OUT(&id))) {
        struct tally tally = {id, tallies_of_group(tallies, id)};

        if (tally.count)
            APPEND(scope, kept.items, kept.count, tally);
    }
    tallies->items = kept.count ? kept.items : tallies->items;
    tallies->count = kept.count;
    return NULL;
}

static void add_trends(struct scope *scope, struct error_filter filter, struct groups *groups)
{
    if (!filter.window.from && filter.window.to > DAY_MS)
        filter.window.from = (filter.window.to / HOUR_MS - 23) * HOUR_MS;
    if (filter.window.from > filter.window.to)
        filter.window.to = filter.window.from;
    groups->steps = steps_over(filter.window, TREND_STEPS);
    for (size_t i = 0; i < groups->count; i++)
        groups->items[i].trend = NEW_ARRAY(scope, int64_t, groups->steps.count);
    for (size_t step = 0; groups->count && step < groups->steps.count; step++) {
        filter.window = step_at(&groups->steps, step);

        struct tallies tallies = counts_read(scope, &filter);

        for (size_t i = 0; i < groups->count; i++)
            groups->items[i].trend[step] = tallies_of_group(&tallies, groups->items[i].id);
        talloc_free(tallies.items);
    }
}

static struct place *sort_places(struct scope *scope, const struct tallies *tallies,
                                 enum group_order order, struct window window)
{
    struct place *places = NEW_ARRAY(scope, struct place, tallies->count);

    for (size_t i = 0; i < tallies->count; i++) {
        places[i] = (struct place){tallies->items[i].count, tallies->items[i].group_id};
        if (order == GROUPS_BY_LAST_SEEN)
            places[i].rank = group_last_error(scope, places[i].id, window);
    }
    qsort(places, tallies->count, sizeof(*places), compare_places);
    return places;
}

static const struct problem *list(struct scope *scope, struct error_filter filter,
                                  enum group_order order, struct page *page, struct groups *groups)
{
    struct place after = {INT64_MAX, INT64_MAX};
    struct group group;

    TRY(read_cursor(scope, page, &filter.window, &after));

    struct tallies tallies = counts_read(scope, &filter);

    if (filter.words)
        TRY(keep_matches(scope, &filter, &tallies));

    const struct place *places = sort_places(scope, &tallies, order, filter.window);

    for (size_t i = 0; i < tallies.count && !page->next; i++) {
        if (compare_places(&places[i], &after) <= 0 || !group_find(scope, places[i].id, &group))
            continue;
        if ((int64_t)groups->count == page->limit) {
            page->next = CONCAT(scope, page_number(scope, filter.window.to), " ",
                                page_number(scope, after.rank), " ", page_number(scope, after.id));
        } else {
            group.count = tallies_of_group(&tallies, group.id);
            APPEND(scope, groups->items, groups->count, group);
            after = places[i];
        }
    }
    add_trends(scope, filter, groups);
    return NULL;
}

const struct problem *group_list(struct scope *scope, const struct error_filter *filter,
                                 enum group_order order, struct page *page, struct groups *groups)
{
    *groups = (struct groups){0};
    TRY(store_begin_read(scope));
    return store_end(scope, list(scope, *filter, order, page, groups));
}

const struct problem *group_describe(struct scope *scope, const char *id,
                                     const struct error_filter *filter, struct groups *one)
{
    struct error_filter own = *filter;

    *one = (struct groups){.items = NEW(scope, struct group), .count = 1};
    TRY(group_get(scope, id, one->items));
    own.group_id = one->items->id;
    end_at_present(scope, &own.window);

    struct tallies tallies = counts_read(scope, &own);

    one->items->count = tallies_of_group(&tallies, own.group_id);
    add_trends(scope, own, one);
    return store_outcome(scope, NULL);
}
