#include "core/diagnosis/analysis_words.h"

#include <string.h>

#include "core/base/memory.h"

enum {
    LONGEST_QUOTE = 160
};

const char *describe_time(const void *ctx, int64_t time)
{
    return text_format(ctx, "%.8s UTC", strchr(clock_format(ctx, time), 'T') + 1);
}

const char *describe_span(const void *ctx, int64_t length)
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

const char *describe_line(const void *ctx, const struct json *row)
{
    const char *text =
        json_get_text(json_get(row, "example") ? json_get(row, "example") : row, "message");
    const char *source = json_get_text(row, "source");
    struct texts lines = text_split(ctx, text ? text : json_get_text(row, "title"), "\r\n");

    return CONCAT(ctx, "\"", lines.count ? text_shorten(ctx, lines.items[0], LONGEST_QUOTE) : "",
                  "\"", source && *source ? CONCAT(ctx, " (", source, ")") : "");
}

const char *describe_trend(const void *ctx, const struct json *row, int64_t began_at)
{
    const char *trend = json_get_text(row, "trend");
    const char *times = counted(ctx, json_get_integer(row, "count", 0), "time");
    const char *compared =
        text_format(ctx, "%s in the window, against %lld in the same time before", times,
                    (long long)json_get_integer(row, "count_before", 0));
    int64_t first = time_member(row, "first_in_window");

    if (text_equal(trend, "new"))
        return CONCAT(ctx, " was first seen at ", describe_time(ctx, first),
                      began_at > first
                          ? CONCAT(ctx, " and spiked at about ", describe_time(ctx, began_at))
                          : "",
                      ": ", times, " in the window.");
    if (began_at)
        return CONCAT(ctx, " spiked at about ", describe_time(ctx, began_at), ": ", compared, ".");
    return CONCAT(ctx, " is ", trend, ": ", compared, ".");
}

/* It has stopped once the silence is far longer than its usual gap. */
const char *describe_course(const void *ctx, const struct survey *survey, int64_t now)
{
    const struct json *row = survey->focus->row;
    int64_t count = json_get_integer(row, "count", 0);
    int64_t last = time_member(row, "last_in_window");
    int64_t silence = (now < survey->to ? now : survey->to) - last;

    if (count < 2 || !last)
        return "";

    int64_t gap = (last - time_member(row, "first_in_window")) / (count - 1);

    if (silence > CLOSE_LEAD && silence > 5 * gap)
        return CONCAT(ctx, " It was last seen at ", describe_time(ctx, last), ", and not in the ",
                      describe_span(ctx, silence), " after.");
    return CONCAT(ctx, " It was still happening at ", describe_time(ctx, last), ".");
}

const char *describe_window(const void *ctx, const struct survey *survey)
{
    const struct json *totals = json_get(survey->digest, "totals");
    int64_t errors = json_get_integer(totals, "fatal", 0) + json_get_integer(totals, "error", 0);

    return text_format(ctx, "The %s from %.10s %s hold %s and %s.",
                       describe_span(ctx, survey->to - survey->from),
                       clock_format(ctx, survey->from), describe_time(ctx, survey->from),
                       counted(ctx, errors, "error"),
                       counted(ctx, json_get_integer(totals, "warning", 0), "warning"));
}

const char *describe_peak(const void *ctx, const struct json *timeline)
{
    const struct json *buckets = json_get(timeline, "buckets");
    const struct json *peak = NULL;

    for (size_t i = 0; i < array_length(buckets); i++)
        if (json_get_integer(array_item(buckets, i), "total", 0) >
            json_get_integer(peak, "total", 2))
            peak = array_item(buckets, i);
    if (!peak)
        return "";
    return text_format(
        ctx, " Its peak was %lld in the %s from %s.", (long long)json_get_integer(peak, "total", 0),
        describe_span(ctx, json_get_integer(timeline, "step_seconds", 0) * SECOND_MS),
        describe_time(ctx, time_member(peak, "from")));
}

const char *describe_frame(const void *ctx, const char *stack)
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
