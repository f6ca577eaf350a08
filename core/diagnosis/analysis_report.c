/* What the built-in analysis concludes from its survey. */
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/analysis_words.h"

enum {
    MOST_BYSTANDERS = 3,
    MOST_TRACE_LINES = 5,
};

struct report {
    const void *ctx;
    const struct survey *survey;
    struct answer answer;
};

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

        if (suspect == survey->focus || suspect == survey->origin ||
            (suspect->began_at >= survey->origin->began_at - LEAD &&
             (group_is_error(suspect->row) || !group_is_stray(suspect->row))))
            add_finding_of(
                report, suspect->row,
                CONCAT(report->ctx, describe_line(report->ctx, suspect->row),
                       describe_trend(report->ctx, suspect->row, suspect->began_at),
                       describe_peak(report->ctx, suspect->began_at ? suspect->timeline : NULL)));
    }
}

static void add_trace(struct report *report)
{
    const struct json *trace = report->survey->trace;
    size_t count = array_length(trace) < MOST_TRACE_LINES ? array_length(trace) : MOST_TRACE_LINES;
    struct texts lines = {0};
    struct texts ids = {0};

    for (size_t i = count; i-- > 0;) {
        APPEND(report->ctx, lines.items, lines.count,
               describe_line(report->ctx, array_item(trace, i)));
        cite_row(report->ctx, &ids, array_item(trace, i));
    }
    if (count > 1)
        add_finding(report,
                    CONCAT(report->ctx, "One failing trace ends with ",
                           texts_join(report->ctx, lines, ", then "), "."),
                    ids);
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
            APPEND(report->ctx, quotes.items, quotes.count, describe_line(report->ctx, row));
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
        const char *line = describe_line(ctx, survey->trigger);

        add_finding_of(report, survey->trigger,
                       CONCAT(ctx, line, " was logged at ", describe_time(ctx, at), "."));
        cause = CONCAT(ctx, " It began ", describe_span(ctx, survey->origin->began_at - at),
                       " after ", line, ", which is the likely trigger.");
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
                           describe_time(ctx, time_member(survey->older_release, "timestamp")),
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
    int64_t lead = origin->began_at ? focus->began_at - origin->began_at : 0;

    if (origin != focus)
        return CONCAT(ctx, "The trouble seems to start with ", describe_line(ctx, origin->row),
                      lead >= SECOND_MS
                          ? CONCAT(ctx, ", which began ", describe_span(ctx, lead), " earlier")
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
    const char *frame = describe_frame(ctx, json_get_text(survey->origin_error, "stack"));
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
        add_action(report, CONCAT(ctx, "Find what changed just before ",
                                  describe_time(ctx, origin->began_at),
                                  ": these logs show no deploy or change of settings."));
    if (origin->began_at <= survey->from)
        add_action(report, CONCAT(ctx, "To see how it began, diagnose group ",
                                  json_get_text(origin->row, "group_id"),
                                  ", which looks back up to 24 hours. It was first seen at ",
                                  clock_format(ctx, first_seen), "."));
}

/* The chosen error may be old news, in a window where something else has gone wrong. */
static void point_elsewhere(struct report *report)
{
    const struct survey *survey = report->survey;

    for (size_t i = 1; !survey->origin->began_at && i < survey->suspect_count; i++) {
        const struct json *row = survey->suspects[i].row;

        if (survey->suspects[i].began_at && group_is_error(row) && !group_is_stray(row)) {
            add_action(report,
                       CONCAT(report->ctx, "Diagnose group ", json_get_text(row, "group_id"),
                              " too, since that did change: ", describe_line(report->ctx, row),
                              "."));
            return;
        }
    }
}

struct answer analysis_report(const void *ctx, const struct survey *survey, int64_t now)
{
    struct report report = {.ctx = ctx, .survey = survey};
    const struct suspect *focus = survey->focus;

    if (!focus) {
        report.answer.summary = describe_window(ctx, survey);
        report.answer.likely_cause = "Nothing that was logged in this window shows a failure.";
        add_action(&report,
                   "Check the window's times, and that the services send their errors here.");
        return report.answer;
    }
    report.answer.summary = CONCAT(
        ctx, describe_line(ctx, focus->row), describe_trend(ctx, focus->row, focus->began_at),
        describe_course(ctx, survey, now), " ", describe_window(ctx, survey));

    const char *change = add_change(&report);

    add_suspects(&report);
    add_trace(&report);
    add_bystanders(&report);
    add_cause(&report, change);
    point_elsewhere(&report);
    return report.answer;
}
