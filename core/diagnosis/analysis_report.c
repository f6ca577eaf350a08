/* The words of the built-in analysis. */
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/analysis.h"

enum {
    LONGEST_QUOTE = 160,
    MOST_BYSTANDERS = 3,
    MOST_TRACE_LINES = 5,
};

struct report {
    const void *ctx;
    const struct survey *survey;
    struct answer answer;
};

static const char *time_of_day(const void *ctx, int64_t time)
{
    return text_format(ctx, "%.8s UTC", strchr(clock_format(ctx, time), 'T') + 1);
}

static const char *span(const void *ctx, int64_t length)
{
    if (length < 2 * MINUTE_MS)
        return text_format(ctx, "%d s", (int)((length + SECOND_MS / 2) / SECOND_MS));
    if (length < 2 * HOUR_MS)
        return text_format(ctx, "%d minutes", (int)((length + MINUTE_MS / 2) / MINUTE_MS));
    return text_format(ctx, "%d hours", (int)((length + HOUR_MS / 2) / HOUR_MS));
}

static const char *counted(const void *ctx, int64_t count, const char *noun)
{
    return text_format(ctx, "%lld %s%s", (long long)count, noun, count == 1 ? "" : "s");
}

/* "The message" (source), for an error, or for a group's row by its example. */
static const char *quote(const void *ctx, const struct json *row)
{
    const char *text =
        json_get_text(json_get(row, "example") ? json_get(row, "example") : row, "message");
    const char *source = json_get_text(row, "source");
    struct texts lines = text_split(ctx, text ? text : json_get_text(row, "title"), "\r\n");

    return CONCAT(ctx, "\"", lines.count ? text_shorten(ctx, lines.items[0], LONGEST_QUOTE) : "",
                  "\"", source && *source ? CONCAT(ctx, " (", source, ")") : "");
}

static void cite_row(const void *ctx, struct texts *ids, const struct json *row)
{
    const char *own = json_get_text(row, "id");
    const char *example = json_get_text(json_get(row, "example"), "id");

    APPEND(ctx, ids->items, ids->count, own ? own : json_get_text(row, "group_id"));
    if (example)
        APPEND(ctx, ids->items, ids->count, example);
}

static void add_finding(struct report *report, const char *text, struct texts ids)
{
    APPEND(report->ctx, report->answer.findings, report->answer.finding_count,
           (struct finding){text, ids});
}

static void add_finding_of(struct report *report, const struct json *row, const char *text)
{
    struct texts ids = {0};

    cite_row(report->ctx, &ids, row);
    add_finding(report, text, ids);
}

static void add_action(struct report *report, const char *text)
{
    struct texts *actions = &report->answer.next_actions;

    APPEND(report->ctx, actions->items, actions->count, text);
}

static bool is_new(const struct suspect *suspect)
{
    return text_equal(json_get_text(suspect->row, "trend"), "new");
}

/* What follows the group's name in a sentence. */
static const char *describe_trend(const void *ctx, const struct json *row, int64_t began_at)
{
    const char *trend = json_get_text(row, "trend");
    const char *times = counted(ctx, json_get_integer(row, "count", 0), "time");
    const char *compared =
        text_format(ctx, "%s in the window, against %lld in the same time before", times,
                    (long long)json_get_integer(row, "count_before", 0));

    if (text_equal(trend, "new"))
        return CONCAT(ctx, " is new: first seen at ",
                      time_of_day(ctx, time_member(row, "first_in_window")), ", and ", times,
                      " in the window.");
    if (began_at)
        return CONCAT(ctx, " spiked at about ", time_of_day(ctx, began_at), ": ", compared, ".");
    return CONCAT(ctx, " is ", trend, ": ", compared, ".");
}

/* It has stopped once the silence is far longer than its usual gap. */
static const char *describe_course(const struct report *report, int64_t now)
{
    const void *ctx = report->ctx;
    const struct survey *survey = report->survey;
    const struct json *row = survey->focus->row;
    int64_t count = json_get_integer(row, "count", 0);
    int64_t last = time_member(row, "last_in_window");
    int64_t silence = (now < survey->to ? now : survey->to) - last;

    if (count < 2 || !last)
        return "";

    int64_t gap = (last - time_member(row, "first_in_window")) / (count - 1);

    if (silence > CLOSE_LEAD && silence > 5 * gap)
        return CONCAT(ctx, " It was last seen at ", time_of_day(ctx, last), ", and not in the ",
                      span(ctx, silence), " after.");
    return CONCAT(ctx, " It was still happening at ", time_of_day(ctx, last), ".");
}

static const char *describe_window(const struct report *report)
{
    const void *ctx = report->ctx;
    const struct survey *survey = report->survey;
    const struct json *totals = json_get(survey->digest, "totals");
    int64_t errors = json_get_integer(totals, "fatal", 0) + json_get_integer(totals, "error", 0);

    return text_format(ctx, "The %s from %.10s %s hold %s and %s.",
                       span(ctx, survey->to - survey->from), clock_format(ctx, survey->from),
                       time_of_day(ctx, survey->from), counted(ctx, errors, "error"),
                       counted(ctx, json_get_integer(totals, "warning", 0), "warning"));
}

static const char *describe_peak(const void *ctx, const struct json *timeline)
{
    const struct json *buckets = json_get(timeline, "buckets");
    const struct json *peak = NULL;

    for (size_t i = 0; i < array_length(buckets); i++)
        if (json_get_integer(array_item(buckets, i), "total", 0) >
            json_get_integer(peak, "total", 2))
            peak = array_item(buckets, i);
    if (!peak)
        return "";
    return text_format(ctx, " Its peak was %lld in the %s from %s.",
                       (long long)json_get_integer(peak, "total", 0),
                       span(ctx, json_get_integer(timeline, "step_seconds", 0) * SECOND_MS),
                       time_of_day(ctx, time_member(peak, "from")));
}

/* In the order in which they began, leaving out what began far from the trouble. */
static void add_suspects(struct report *report)
{
    const struct survey *survey = report->survey;
    bool *told = NEW_ARRAY(report->ctx, bool, survey->suspect_count);

    for (size_t round = 0; round < survey->suspect_count; round++) {
        size_t next = SIZE_MAX;

        for (size_t i = 0; i < survey->suspect_count; i++)
            if (!told[i] && (next == SIZE_MAX ||
                             survey->suspects[i].began_at < survey->suspects[next].began_at))
                next = i;
        told[next] = true;

        const struct suspect *suspect = &survey->suspects[next];

        if (suspect == survey->focus || suspect->began_at >= survey->origin->began_at - LEAD)
            add_finding_of(report, suspect->row,
                           CONCAT(report->ctx, quote(report->ctx, suspect->row),
                                  describe_trend(report->ctx, suspect->row, suspect->began_at),
                                  describe_peak(report->ctx, suspect->timeline)));
    }
}

static void add_trace(struct report *report)
{
    const struct json *trace = report->survey->trace;
    size_t count = array_length(trace) < MOST_TRACE_LINES ? array_length(trace) : MOST_TRACE_LINES;
    struct texts lines = {0};
    struct texts ids = {0};

    for (size_t i = count; i-- > 0;) {
        APPEND(report->ctx, lines.items, lines.count, quote(report->ctx, array_item(trace, i)));
        cite_row(report->ctx, &ids, array_item(trace, i));
    }
    if (count > 1)
        add_finding(report,
                    CONCAT(report->ctx, "One failing trace ends with ",
                           texts_join(report->ctx, lines, ", then "), "."),
                    ids);
}

/* The innermost frame of the program's own code. Python puts that last, and others first. */
static const char *find_frame(const void *ctx, const char *stack)
{
    static const char *const foreign[] = {"node_modules",     "node:",    "site-packages",
                                          "/lib/python",      "at java.", "/vendor/",
                                          "/go/src/runtime/", "/gems/"};
    struct texts lines = text_split(ctx, stack ? stack : "", "\n");
    const char *frame = NULL;

    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        bool is_python = text_starts_with(line, "File \"");
        bool is_own = is_python || text_starts_with(line, "at ") || strstr(line, ".go:") ||
                      strstr(line, ".rb:");

        for (size_t j = 0; j < COUNT(foreign); j++)
            is_own = is_own && !strstr(line, foreign[j]);
        if (is_own && (!frame || is_python))
            frame = text_starts_with(line, "at ") ? line + strlen("at ") : line;
    }
    return frame ? text_shorten(ctx, frame, LONGEST_QUOTE) : NULL;
}

static void add_bystanders(struct report *report)
{
    const struct json *rows = json_get(report->survey->digest, "groups");
    struct texts quotes = {0};
    struct texts ids = {0};

    for (size_t i = 1; i < array_length(rows) && quotes.count < MOST_BYSTANDERS; i++) {
        const struct json *row = array_item(rows, i);

        if (text_equal(json_get_text(row, "trend"), "steady") && group_is_error(row) &&
            json_get_integer(row, "count_before", 0) >= json_get_integer(row, "count", 0) / 2 + 1) {
            APPEND(report->ctx, quotes.items, quotes.count, quote(report->ctx, row));
            cite_row(report->ctx, &ids, row);
        }
    }
    if (quotes.count && report->survey->origin->began_at)
        add_finding(report,
                    CONCAT(report->ctx, "About as frequent as before, so probably unrelated: ",
                           texts_join(report->ctx, quotes, "; "), "."),
                    ids);
}

/* Adds what was done just before the trouble, and returns that for the likely cause. */
static const char *add_change(struct report *report)
{
    const void *ctx = report->ctx;
    const struct survey *survey = report->survey;
    const char *newer = json_get_text(survey->origin_error, "release");
    const char *older = json_get_text(survey->older_release, "release");
    const char *cause = "";

    if (survey->trigger) {
        int64_t at = time_member(survey->trigger, "last_in_window");
        const char *line = quote(ctx, survey->trigger);

        add_finding_of(report, survey->trigger,
                       CONCAT(ctx, line, " was logged at ", time_of_day(ctx, at), "."));
        cause = CONCAT(ctx, " It began ", span(ctx, survey->origin->began_at - at), " after ", line,
                       ", which is the likely trigger.");
        if (!older)
            add_action(report,
                       CONCAT(ctx, "Review ", line, ", and undo it if the trouble goes on."));
    }
    if (older) {
        const char *source = json_get_text(survey->origin_error, "source");
        struct texts ids = {0};

        cite_row(ctx, &ids, survey->older_release);
        cite_row(ctx, &ids, survey->origin_error);
        add_finding(report,
                    CONCAT(ctx, source, " was on release ", older, " at ",
                           time_of_day(ctx, time_member(survey->older_release, "timestamp")),
                           ", and the failure is on ", newer, "."),
                    ids);
        cause =
            CONCAT(ctx, cause, " Release ", newer, " of ", source, " arrived in the same window.");
        add_action(report, CONCAT(ctx, "If the trouble goes on, roll ", source, " back from ",
                                  newer, " to ", older, ", and compare the two."));
    }
    return cause;
}

static const char *describe_origin(const struct report *report)
{
    const void *ctx = report->ctx;
    const struct suspect *origin = report->survey->origin;
    const struct suspect *focus = report->survey->focus;
    const char *meaning = origin->sign ? origin->sign->meaning : NULL;
    int64_t lead = focus->began_at - origin->began_at;

    if (origin != focus)
        return CONCAT(ctx, "The trouble seems to start with ", quote(ctx, origin->row),
                      lead >= SECOND_MS ? CONCAT(ctx, ", which began ", span(ctx, lead), " earlier")
                                        : "",
                      ".", meaning ? CONCAT(ctx, " That points to ", meaning, ".") : "");
    return CONCAT(ctx,
                  meaning ? CONCAT(ctx, "The message points to ", meaning, ".")
                          : "The message is of no kind that this analysis knows.",
                  origin->began_at
                      ? " No other error that began before it explains it."
                      : " It did not begin or grow in this window, so its cause is older.");
}

static void add_cause(struct report *report, const char *change)
{
    const void *ctx = report->ctx;
    const struct survey *survey = report->survey;
    const struct suspect *origin = survey->origin;
    const char *frame = find_frame(ctx, json_get_text(survey->origin_error, "stack"));
    int64_t first_seen = time_member(origin->row, "first_seen");

    report->answer.likely_cause = CONCAT(ctx, describe_origin(report), change,
                                         " This rests on timing and wording, not proof.");
    if (origin->sign)
        add_action(report, origin->sign->action);
    if (frame)
        add_action(report, CONCAT(ctx, "Read the code that raised it: ", frame, "."));
    else if (survey->origin_error)
        add_action(report, CONCAT(ctx, "Read error ", json_get_text(survey->origin_error, "id"),
                                  " in full, with its context."));
    if (origin->began_at && !*change)
        add_action(report,
                   CONCAT(ctx, "Find what changed just before ", time_of_day(ctx, origin->began_at),
                          ": these logs show no deploy or change of settings."));
    if (!is_new(origin) && (!origin->began_at || origin->began_at <= survey->from))
        add_action(report, CONCAT(ctx, "Diagnose a window around ", clock_format(ctx, first_seen),
                                  ", when it was first seen."));
}

struct answer analysis_report(const void *ctx, const struct survey *survey, int64_t now)
{
    struct report report = {.ctx = ctx, .survey = survey};
    const struct suspect *focus = survey->focus;

    if (!focus) {
        report.answer.summary = describe_window(&report);
        report.answer.likely_cause = "Nothing that was logged in this window shows a failure.";
        add_action(&report,
                   "Check the window's times, and that the services send their errors here.");
        return report.answer;
    }
    report.answer.summary =
        CONCAT(ctx, quote(ctx, focus->row), describe_trend(ctx, focus->row, focus->began_at),
               describe_course(&report, now), " ", describe_window(&report));

    const char *change = add_change(&report);

    add_suspects(&report);
    add_trace(&report);
    add_bystanders(&report);
    add_cause(&report, change);
    return report.answer;
}
