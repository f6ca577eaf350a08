/* The questions of the built-in analysis: what changed, in which order, and just after what. */
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/analysis.h"
#include "core/errors/times.h"

enum {
    MOST_SUSPECTS = 12,
    MOST_TIMELINES = 5,
    MOST_ZOOMS = 3,
    LEAST_TO_CHART = 20,
    MOST_ROWS = 100,
    TRACE_ROWS = 20,
    MOST_LINES_OF_A_CHANGE = 50, /* anything more frequent is routine */
    LEAST_ORIGIN_SCORE = 3,
};

/* How far the clocks of two sources may disagree. */
#define SKEW (10 * SECOND_MS)

struct inquiry {
    const void *ctx;
    const struct trail *trail;
    struct survey *survey;
    struct lookup *wanted;
};

int64_t time_member(const struct json *object, const char *name)
{
    const char *text = json_get_text(object, name);
    int64_t time = 0;

    return text && time_parse(text, &time) ? time : 0;
}

/* The tool's result if the trail has it. Otherwise NULL, and the first such step is wanted. */
static const struct json *ask(struct inquiry *inquiry, const char *topic, const char *tool,
                              const struct json *arguments)
{
    const char *step = CONCAT(inquiry->ctx, "analysis:", topic);
    const struct event *event = trail_find(inquiry->trail, step);

    if (!event && !inquiry->wanted->step)
        *inquiry->wanted = (struct lookup){step, tool, arguments};
    return event ? json_get(event->data, "result") : NULL;
}

static struct json *one_argument(const struct inquiry *inquiry, const char *name, const char *value)
{
    struct json *arguments = json_object(inquiry->ctx);

    JSON_SET(arguments, name, value);
    return arguments;
}

static struct json *between(struct json *arguments, int64_t from, int64_t to)
{
    JSON_SET(arguments, "from", clock_format(arguments, from));
    JSON_SET(arguments, "to", clock_format(arguments, to));
    return arguments;
}

static const char *id_of(const struct json *row)
{
    return json_get_text(row, "group_id");
}

bool group_is_error(const struct json *row)
{
    const char *level = json_get_text(row, "level");

    return text_equal(level, "error") || text_equal(level, "fatal");
}

bool group_is_stray(const struct json *row)
{
    return json_get_integer(row, "count", 0) <= 2 &&
           !text_equal(json_get_text(row, "level"), "fatal");
}

static bool is_trouble(const struct json *row)
{
    return group_is_error(row) || text_equal(json_get_text(row, "level"), "warning");
}

/* The start of the stretch that lies furthest above the usual rate, or 0 if none does. */
static int64_t find_rise(const struct survey *survey, const struct json *row,
                         const struct json *timeline)
{
    const struct json *buckets = json_get(timeline, "buckets");
    double share = (double)(json_get_integer(timeline, "step_seconds", 0) * SECOND_MS) /
                   (double)(survey->to - survey->from + 1);
    double usual = share * (2 * (double)json_get_integer(row, "count_before", 0) +
                            (double)json_get_integer(row, "count", 0) / 10);
    double best = 0;
    double excess = 0;
    int64_t start = 0;
    int64_t best_start = 0;

    for (size_t i = 0; i < array_length(buckets); i++) {
        if (excess <= 0) {
            excess = 0;
            start = time_member(array_item(buckets, i), "from");
        }
        excess += (double)json_get_integer(array_item(buckets, i), "total", 0) - usual;
        if (excess > best) {
            best = excess;
            best_start = start;
        }
    }
    return best_start;
}

static const struct json *ask_timeline(struct inquiry *inquiry, const struct json *row)
{
    return ask(inquiry, CONCAT(inquiry->ctx, "timeline:", id_of(row)), "get_timeline",
               one_argument(inquiry, "group_id", id_of(row)));
}

/* When the group rose, or its `began_at` if it has not risen since then. A cause may lead its
 * effect by seconds, so the step with the rise is looked at again, ever closer. */
static int64_t date_rise(struct inquiry *inquiry, struct suspect *suspect)
{
    const char *id = id_of(suspect->row);
    const struct json *timeline = ask_timeline(inquiry, suspect->row);
    int64_t rose_at = suspect->began_at;

    suspect->timeline = timeline;
    for (int zoom = 1;; zoom++) {
        int64_t rise = find_rise(inquiry->survey, suspect->row, timeline);
        int64_t step = json_get_integer(timeline, "step_seconds", 0) * SECOND_MS;

        if (rise <= suspect->began_at)
            return rose_at;
        rose_at = rise;
        if (step <= SKEW || zoom > MOST_ZOOMS)
            return rose_at;
        timeline =
            ask(inquiry, text_format(inquiry->ctx, "onset:%s:%d", id, zoom), "get_timeline",
                between(one_argument(inquiry, "group_id", id), rise - step, rise + step - 1));
    }
}

/* A group that has not changed is left out, unless it is `needed`. */
static void add_suspect(struct inquiry *inquiry, const struct json *row, bool needed)
{
    struct survey *survey = inquiry->survey;
    struct suspect suspect = {.row = row, .sign = sign_of_group(inquiry->ctx, row)};
    const char *trend = json_get_text(row, "trend");
    size_t timelines = 0;

    for (size_t i = 0; i < survey->suspect_count; i++) {
        if (text_equal(id_of(survey->suspects[i].row), id_of(row)))
            return;
        timelines += survey->suspects[i].timeline != NULL;
    }
    if (text_equal(trend, "new"))
        suspect.began_at = time_member(row, "first_in_window");
    if (timelines < MOST_TIMELINES &&
        (text_equal(trend, "spiking") ||
         (suspect.began_at && json_get_integer(row, "count", 0) >= LEAST_TO_CHART)))
        suspect.began_at = date_rise(inquiry, &suspect);
    if (needed || suspect.began_at)
        APPEND(inquiry->ctx, survey->suspects, survey->suspect_count, suspect);
}

static void gather_suspects(struct inquiry *inquiry, const struct json *focus)
{
    struct survey *survey = inquiry->survey;
    struct json *arguments = one_argument(inquiry, "level", "fatal,error,warning");

    JSON_SET(arguments, "limit", MOST_SUSPECTS);

    const struct json *changes =
        json_get(ask(inquiry, "changes", "find_changes", arguments), "groups");

    add_suspect(inquiry, focus, true);
    survey->suspects[0].timeline = ask_timeline(inquiry, focus);
    for (size_t i = 0; i < array_length(changes); i++)
        add_suspect(inquiry, array_item(changes, i), false);
}

static const struct json *whole_error(struct inquiry *inquiry, const struct suspect *suspect)
{
    const struct json *chosen = json_get(inquiry->survey->digest, "chosen_error");
    const char *id = json_get_text(json_get(suspect->row, "example"), "id");

    if (text_equal(id_of(chosen), id_of(suspect->row)))
        return chosen;
    return id ? json_get(ask(inquiry, CONCAT(inquiry->ctx, "error:", id_of(suspect->row)),
                             "get_error", one_argument(inquiry, "id", id)),
                         "error")
              : NULL;
}

static const struct json *follow_trace(struct inquiry *inquiry)
{
    const char *id = json_get_text(whole_error(inquiry, &inquiry->survey->suspects[0]), "trace_id");
    struct json *arguments = one_argument(inquiry, "trace_id", id);

    JSON_SET(arguments, "limit", TRACE_ROWS);
    return id ? json_get(ask(inquiry, "trace", "search_logs", arguments), "errors") : NULL;
}

/* Whether the group logged before the focus did, in the one request. */
static bool leads_in_trace(const struct survey *survey, const struct json *row)
{
    bool past_focus = false;

    for (size_t i = 0; i < array_length(survey->trace); i++) {
        const char *group = id_of(array_item(survey->trace, i));

        if (past_focus && text_equal(group, id_of(row)))
            return true;
        past_focus |= text_equal(group, id_of(survey->suspects[0].row));
    }
    return false;
}

/* A cause can be as old as its effect, and then only the trace shows it. */
static void add_trace_suspects(struct inquiry *inquiry)
{
    const struct json *rows = json_get(inquiry->survey->digest, "groups");

    for (size_t i = 0; i < array_length(rows); i++)
        if (group_is_error(array_item(rows, i)) &&
            leads_in_trace(inquiry->survey, array_item(rows, i)))
            add_suspect(inquiry, array_item(rows, i), true);
}

/* Coming first is not enough, since something always does. */
static int score_as_origin(const struct survey *survey, const struct suspect *suspect)
{
    int64_t lead = survey->focus->began_at - suspect->began_at;
    bool is_root = suspect->sign && suspect->sign->is_root;
    int score = leads_in_trace(survey, suspect->row) ? LEAST_ORIGIN_SCORE : 0;

    if (!suspect->began_at || lead < -SKEW || lead > LEAD || group_is_stray(suspect->row))
        return score;
    return score + 2 * is_root + group_is_error(suspect->row) + (lead <= CLOSE_LEAD);
}

static struct suspect *choose_origin(const struct survey *survey)
{
    struct suspect *origin = survey->focus;
    int best = LEAST_ORIGIN_SCORE - 1;

    /* A focus that looks like a cause yields only to an earlier one that looks as much so. */
    if (origin->sign && origin->sign->is_root)
        best = LEAST_ORIGIN_SCORE + 1;
    for (size_t i = 1; i < survey->suspect_count; i++) {
        struct suspect *suspect = &survey->suspects[i];
        int score = score_as_origin(survey, suspect);

        if (score > best || (score == best && score >= LEAST_ORIGIN_SCORE &&
                             suspect->began_at < origin->began_at)) {
            origin = suspect;
            best = score;
        }
    }
    return origin;
}

static const struct json *find_trigger(struct inquiry *inquiry)
{
    int64_t began_at = inquiry->survey->origin->began_at;
    struct json *arguments =
        between(one_argument(inquiry, "level", "warning,info"), began_at - LEAD, began_at);
    const struct json *latest = NULL;

    JSON_SET(arguments, "limit", MOST_ROWS);

    const struct json *rows = json_get(ask(inquiry, "before", "list_groups", arguments), "groups");

    for (size_t i = 0; i < array_length(rows); i++) {
        const struct json *row = array_item(rows, i);

        if (json_get_integer(row, "count", 0) <= MOST_LINES_OF_A_CHANGE &&
            !text_equal(id_of(row), id_of(inquiry->survey->origin->row)) &&
            time_member(row, "last_in_window") > time_member(latest, "last_in_window") &&
            group_tells_of_change(inquiry->ctx, row))
            latest = row;
    }
    return latest;
}

/* Looks well before the trouble, since a release can run for minutes before it fails. */
static const struct json *find_older_release(struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    const char *release = json_get_text(survey->origin_error, "release");
    const char *source = json_get_text(survey->origin_error, "source");
    int64_t halfway = (survey->from + survey->origin->began_at) / 2;
    int64_t to =
        survey->origin->began_at - LEAD > halfway ? survey->origin->began_at - LEAD : halfway;

    if (!release || !source)
        return NULL;

    const struct json *lines =
        json_get(ask(inquiry, "release", "search_logs",
                     between(one_argument(inquiry, "source", source), survey->from, to)),
                 "errors");

    for (size_t i = 0; i < array_length(lines); i++) {
        const char *older = json_get_text(array_item(lines, i), "release");

        if (older && !text_equal(older, release))
            return array_item(lines, i);
    }
    return NULL;
}

bool analysis_survey(const void *ctx, const struct trail *trail, struct survey *survey,
                     struct lookup *wanted)
{
    struct inquiry inquiry = {ctx, trail, survey, wanted};
    const struct json *digest = json_get(trail_find(trail, DIGEST_STEP)->data, "result");
    const struct json *first = array_item(json_get(digest, "groups"), 0);

    *wanted = (struct lookup){0};
    *survey = (struct survey){.digest = digest,
                              .from = time_member(json_get(digest, "window"), "from"),
                              .to = time_member(json_get(digest, "window"), "to")};
    if (!id_of(first) || !(is_trouble(first) || id_of(json_get(digest, "chosen_error"))))
        return true;
    gather_suspects(&inquiry, first);
    survey->trace = follow_trace(&inquiry);
    add_trace_suspects(&inquiry);
    survey->focus = &survey->suspects[0];
    survey->origin = choose_origin(survey);
    survey->origin_error = whole_error(&inquiry, survey->origin);
    if (survey->origin->began_at) {
        survey->trigger = find_trigger(&inquiry);
        survey->older_release = find_older_release(&inquiry);
    }
    return !wanted->step;
}
