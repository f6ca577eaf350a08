/* One row for each group in a window, set against the same length of time just before. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/diagnosis/evidence_rows.h"
#include "sql/store.h"

enum {
    TITLE_CHARACTERS = 160,
    SOURCE_CHARACTERS = 60,
    EXAMPLE_CHARACTERS = 240,
};

enum trend {
    TREND_NEW,
    TREND_SPIKING,
    TREND_STEADY,
    TREND_FALLING,
};

static const char *const trend_names[] = {"new", "spiking", "steady", "falling"};

struct finding {
    int64_t group_id;
    int64_t count;
    int64_t count_before;
    enum trend trend;
    int64_t order[3]; /* the lowest first */
};

/* Twice as many, and by more than three standard deviations of two Poisson counts. */
static bool is_well_above(int64_t count, int64_t other)
{
    return count >= 2 * other && (double)(count - other) > 3 * sqrt((double)(count + other));
}

static enum trend trend_of(const struct finding *finding, bool is_new)
{
    if (is_new)
        return TREND_NEW;
    if (is_well_above(finding->count, finding->count_before))
        return TREND_SPIKING;
    return is_well_above(finding->count_before, finding->count) ? TREND_FALLING : TREND_STEADY;
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;

    for (size_t i = 0; i < COUNT(a->order); i++)
        if (a->order[i] != b->order[i])
            return a->order[i] < b->order[i] ? -1 : 1;
    return (a->group_id > b->group_id) - (a->group_id < b->group_id);
}

/* Sets the finding's trend and order. Returns false if the digest has no place for it. */
static bool weigh(const struct evidence_call *call, struct window window, enum digest_kind kind,
                  struct finding *finding)
{
    int64_t level;
    int64_t first_seen;

    if (!store_get(call->scope, Q_error_group_standing, IN(finding->group_id),
                   OUT(&level, &first_seen)))
        return false;
    finding->trend = trend_of(finding, first_seen >= window.from);

    bool changed = finding->trend <= TREND_SPIKING;

    if (kind != DIGEST_BY_COUNT)
        finding->order[0] = level < LEVEL_ERROR ? LEVEL_ERROR - level : 0;
    if (kind == DIGEST_OPENING && finding->group_id == call->subject->group_id)
        finding->order[0] = -1;
    finding->order[1] = kind == DIGEST_OPENING && !changed;
    finding->order[2] = -finding->count;
    return changed || kind != DIGEST_CHANGES;
}

static const struct json *example_of(struct scope *scope, int64_t error_id)
{
    struct json *example = json_object(scope);
    struct error error;

    if (!error_find(scope, error_id, &error))
        return NULL;
    JSON_SET(example, "id", id_format(example, error.id));
    JSON_SET(example, "message", evidence_text(scope, error.message, EXAMPLE_CHARACTERS));
    return example;
}

static const struct json *row_of(struct scope *scope, const struct finding *finding,
                                 struct window window)
{
    struct json *row = json_object(scope);
    int64_t first = group_first_error(scope, finding->group_id, window);
    int64_t last = group_last_error(scope, finding->group_id, window);
    struct group group;

    if (!group_find(scope, finding->group_id, &group))
        return row;
    JSON_SET(row, "group_id", id_format(row, group.id));
    JSON_SET(row, "title", evidence_text(scope, group.title, TITLE_CHARACTERS));
    JSON_SET(row, "level", level_name(group.level));
    JSON_SET(row, "source",
             *group.source ? evidence_text(scope, group.source, SOURCE_CHARACTERS) : NULL);
    JSON_SET(row, "count", finding->count);
    JSON_SET(row, "count_before", finding->count_before);
    JSON_SET(row, "trend", trend_names[finding->trend]);
    JSON_SET(row, "first_seen", json_of_time(row, group.first_seen));
    JSON_SET(row, "first_in_window",
             json_of_time(row, finding->trend == TREND_NEW ? group.first_seen : TIME_OF_ID(first)));
    JSON_SET(row, "last_in_window", json_of_time(row, TIME_OF_ID(last)));
    JSON_SET(row, "example", example_of(scope, last));
    return row;
}

static void add_totals(struct evidence_call *call, const struct tallies *tallies)
{
    struct json *totals = json_object(call->scope);

    for (int64_t level = LEVEL_COUNT; level--;)
        JSON_SET(totals, level_name(level), tallies->by_level[level]);
    call_set(call, "totals", totals);
}

/* Times in one format sort as text. */
static int compare_starts(const void *left, const void *right)
{
    const char *a = json_get_text(((const struct json_member *)left)->value, "first_in_window");
    const char *b = json_get_text(((const struct json_member *)right)->value, "first_in_window");

    return strcmp(a ? a : "", b ? b : "");
}

void evidence_add_digest(struct evidence_call *call, const struct error_filter *filter,
                         enum digest_kind kind, int64_t limit)
{
    struct window window = filter->window;
    struct error_filter earlier = *filter;

    earlier.window = (struct window){2 * window.from - window.to - 1, window.from - 1};

    struct tallies during = counts_read(call->scope, filter);
    struct tallies before = counts_read(call->scope, &earlier);
    struct finding *findings = NEW_ARRAY(call->scope, struct finding, during.count);
    size_t count = 0;
    size_t shown = 0;

    for (const struct tally *tally = during.items; tally < during.items + during.count; tally++) {
        findings[count] = (struct finding){
            .group_id = tally->group_id,
            .count = tally->count,
            .count_before = tallies_of_group(&before, tally->group_id),
        };
        count += weigh(call, window, kind, &findings[count]);
    }
    qsort(findings, count, sizeof(*findings), compare_findings);
    add_totals(call, &during);
    call_start_list(call, "groups");
    while (shown < count && (int64_t)shown < limit &&
           call_add_row(call, row_of(call->scope, &findings[shown], window)))
        shown++;
    if (kind == DIGEST_CHANGES && shown)
        qsort(call->rows->members, shown, sizeof(*call->rows->members), compare_starts);
    call_end_list(call, count - shown, "Ask for a shorter time, a source or a level.");
}
