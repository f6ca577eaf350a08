#include "core/errors/counts.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "sql/store.h"

enum {
    TRIM_AT_ONCE = 10000
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Each is a multiple of the next. */
static const int64_t spans[] = {DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS};

static int compare_series(const struct error *a, const struct error *b)
{
    int order = COMPARE(a->group_id, b->group_id);

    order = order ? order : COMPARE(a->level, b->level);
    order = order ? order : strcmp(a->source, b->source);
    return order ? order : strcmp(a->environment, b->environment);
}

static int compare_errors(const void *a, const void *b)
{
    int order = compare_series(a, b);

    return order ? order : COMPARE(((const struct error *)a)->id, ((const struct error *)b)->id);
}

/* `series` differ only in their times, and are in order. */
static void add_series(struct scope *scope, struct errors series)
{
    const struct error *first = series.items;

    for (size_t i = 0; i < COUNT(spans); i++) {
        for (size_t from = 0, to = 0; from < series.count; from = to) {
            int64_t start = TIME_OF_ID(series.items[from].id) / spans[i] * spans[i];

            while (to < series.count && TIME_OF_ID(series.items[to].id) < start + spans[i])
                to++;
            store_run(scope, Q_error_count_add,
                      IN(spans[i], start, first->group_id, first->level, first->source,
                         first->environment, (int64_t)(to - from)));
        }
    }
    store_run(scope, Q_error_group_add,
              IN(first->group_id, first->level, TIME_OF_ID(first->id),
                 TIME_OF_ID(series.items[series.count - 1].id), (int64_t)series.count));
}

void counts_add(struct scope *scope, struct errors errors)
{
    qsort(errors.items, errors.count, sizeof(*errors.items), compare_errors);
    for (size_t from = 0, to = 0; from < errors.count; from = to) {
        while (to < errors.count && compare_series(&errors.items[from], &errors.items[to]) == 0)
            to++;
        add_series(scope, (struct errors){errors.items + from, to - from});
    }
}

/* While it is being filled, `tallies.items` is a hash table, of a size that is a power of two. */
struct reading {
    struct scope *scope;
    const struct error_filter *filter;
    struct tallies tallies;
    size_t size;
};

static struct tally *slot_of(const struct reading *reading, int64_t group_id)
{
    size_t at = (size_t)((uint64_t)group_id * UINT64_C(0x9E3779B97F4A7C15) >> 32);

    for (;; at++) {
        struct tally *slot = &reading->tallies.items[at & (reading->size - 1)];

        if (!slot->count || slot->group_id == group_id)
            return slot;
    }
}

static void grow(struct reading *reading)
{
    struct tally *old = reading->tallies.items;
    size_t old_size = reading->size;

    reading->size = old_size ? old_size * 4 : 64;
    reading->tallies.items = NEW_ARRAY(reading->scope, struct tally, reading->size);
    for (size_t i = 0; i < old_size; i++)
        if (old[i].count)
            *slot_of(reading, old[i].group_id) = old[i];
    talloc_free(old);
}

static void add_rows(struct reading *reading, struct rows *rows)
{
    int64_t group_id;
    int64_t level;
    int64_t count;

    while (rows_next(rows, OUT(&group_id, &level, &count))) {
        const struct error_filter *filter = reading->filter;

        if ((filter->group_id && filter->group_id != group_id) ||
            (filter->levels && !(filter->levels >> level & 1)))
            continue;
        if (reading->tallies.count * 2 >= reading->size)
            grow(reading);

        struct tally *slot = slot_of(reading, group_id);

        reading->tallies.count += !slot->count;
        *slot = (struct tally){group_id, slot->count + count};
        reading->tallies.by_level[level] += count;
    }
    talloc_free(rows);
}

/* Covers the times from `from` to just before `end` with the longest spans that fit. What is left
 * at each end, less than a second, comes from the errors themselves. */
static void add_range(struct reading *reading, size_t span_index, int64_t from, int64_t end)
{
    const char *source = reading->filter->source;
    const char *environment = reading->filter->environment;

    if (from >= end)
        return;
    if (span_index == COUNT(spans)) {
        add_rows(reading,
                 store_rows(reading->scope, Q_error_count_rows,
                            IN(FIRST_ID_AT(from), LAST_ID_AT(end - 1), source, environment)));
        return;
    }

    int64_t span = spans[span_index];
    int64_t first = (from + span - 1) / span * span;
    int64_t last = end / span * span;

    if (first >= last) {
        add_range(reading, span_index + 1, from, end);
        return;
    }
    add_range(reading, span_index + 1, from, first);
    add_rows(reading, store_rows(reading->scope, Q_error_count_spans,
                                 IN(first, last, source, environment, span)));
    add_range(reading, span_index + 1, last, end);
}

static int compare_tallies(const void *a, const void *b)
{
    return COMPARE(((const struct tally *)a)->group_id, ((const struct tally *)b)->group_id);
}

struct tallies counts_read(struct scope *scope, const struct error_filter *filter)
{
    struct reading reading = {.scope = scope, .filter = filter};
    size_t count = 0;

    grow(&reading);
    add_range(&reading, 0, filter->window.from > 0 ? filter->window.from : 0,
              filter->window.to + 1);
    for (size_t i = 0; i < reading.size; i++)
        if (reading.tallies.items[i].count)
            reading.tallies.items[count++] = reading.tallies.items[i];
    qsort(reading.tallies.items, count, sizeof(struct tally), compare_tallies);
    return reading.tallies;
}

int64_t tallies_of_group(const struct tallies *tallies, int64_t group_id)
{
    const struct tally *found = bsearch(&(struct tally){.group_id = group_id}, tallies->items,
                                        tallies->count, sizeof(*found), compare_tallies);

    return found ? found->count : 0;
}

struct steps steps_over(struct window window, size_t most)
{
    static const int64_t seconds[] = {1, 5, 15, 60, 120, 300, 900, 3600, 7200, 21600, 86400};
    struct steps steps = {.window = window, .count = SIZE_MAX};

    for (size_t i = 0; steps.count > most; i++) {
        steps.length = i < COUNT(seconds) ? seconds[i] * SECOND_MS : steps.length * 2;
        steps.count = (size_t)(window.to / steps.length - window.from / steps.length) + 1;
    }
    return steps;
}

struct window step_at(const struct steps *steps, size_t index)
{
    int64_t start = (steps->window.from / steps->length + (int64_t)index) * steps->length;

    return (struct window){index ? start : steps->window.from,
                           index + 1 < steps->count ? start + steps->length - 1 : steps->window.to};
}

const struct problem *counts_trim(struct scope *scope, int64_t time, int64_t most, bool *more)
{
    for (size_t i = 0; i < COUNT(spans); i++) {
        int64_t last = time - spans[i];
        int64_t surplus = 0;

        store_get(scope, Q_error_count_surplus, IN(spans[i], most), OUT(&surplus));
        if (surplus - 1 > last)
            last = surplus - 1;
        if (!store_get(scope, Q_error_count_any, IN(spans[i], last), NULL))
            continue;
        TRY(store_begin_unsynced(scope));
        *more |= store_run(scope, Q_error_count_trim, IN(spans[i], last, TRIM_AT_ONCE)) > 0;
        TRY(store_end(scope, NULL));
    }
    return store_outcome(scope, NULL);
}
