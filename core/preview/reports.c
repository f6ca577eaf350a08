#include "core/preview/reports.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/preview/console.h"
#include "core/preview/events.h"
#include "core/preview/hosts.h"
#include "core/preview/inspect.h"
#include "core/preview/publish.h"
#include "core/preview/unattended.h"
#include "sql/store.h"

enum {
    PROBLEMS_SHOWN = 8
};

/* A port, read at one moment. */
struct view {
    struct port port;
    struct rev rev; /* empty if the port is stopped */
    const char *state;
    const char *browser_trouble; /* or NULL */
};

static const struct problem *read_view(struct scope *scope, const char *name, int64_t number,
                                       struct view *view)
{
    struct project project;

    *view = (struct view){0};
    TRY(project_get(scope, name, &project));
    TRY(port_get(scope, project.id, number, &view->port));
    if (view->port.serving)
        rev_load(scope, project.id, number, view->port.rev, &view->rev);
    view->state = port_state(scope, &view->port, &view->rev);

    struct unattended_page page = unattended_page(scope, project.id, number);

    if (page.failure && page.failed_rev == view->port.rev)
        view->browser_trouble = page.failure;
    else if (scope->config->browser_enabled && text_equal(view->state, "no_viewer"))
        view->browser_trouble = unattended_unavailable(scope);
    return NULL;
}

/* Has the unattended browser open the rev, unless it has just failed on that one. Sets `starts_at`
 * to when it will start, or to 0 if it will not. */
static const struct problem *call_browser(struct scope *scope, const struct rev *rev, bool hosted,
                                          int64_t *starts_at)
{
    struct unattended_page page = unattended_page(scope, rev->project_id, rev->port);
    int64_t due_at =
        hosted ? clock_later(scope->now, rev->publish_at + HOSTS_HEAD_START_MS) : scope->now;
    bool failed = page.failure && page.failed_rev == rev->number;

    if (!failed && (page.coming ? scope->now - page.used_at > SECOND_MS : !rev->outcome)) {
        TRY(unattended_want(scope, rev->project_id, rev->port, due_at));
        page = unattended_page(scope, rev->project_id, rev->port);
    }
    *starts_at = page.coming ? page.due_at : 0;
    return NULL;
}

const struct problem *report_is_awaited(struct scope *scope, const char *name, int64_t number,
                                        int64_t patience, bool *awaited, struct watch *watch)
{
    struct project project;
    struct rev newest;
    struct port port;
    int64_t browser_at;

    *awaited = false;
    TRY(publish_open_project(scope, name, &project));
    *watch = signal_watch(scope, topic_of_reports(project.id));
    TRY(port_get(scope, project.id, number, &port));
    if (!port.serving || !rev_load(scope, project.id, number, port.last_rev, &newest))
        return NULL;

    bool hosted = host_is_present(scope, project.id, number);

    TRY(call_browser(scope, &newest, hosted, &browser_at));

    int64_t hope_ends = clock_later(newest.publish_at, browser_at) + patience;

    *awaited = !newest.outcome && (hosted || browser_at) && scope->now < hope_ends;
    watch->until = newest.pending ? newest.publish_at : hope_ends;
    return NULL;
}

/* One sentence on how far the current rev has got. */
static void describe_progress(struct buffer *text, const struct view *view)
{
    const char *state = view->state;

    buffer_add_format(text, "Rev %" PRId64 " ", view->port.rev);
    if (!view->port.serving)
        buffer_add_text(text, "was the last: the port is stopped.");
    else if (text_equal(state, "ready"))
        buffer_add_format(text, "loaded in %" PRId64 " ms.", view->rev.load_ms);
    else if (text_equal(state, "hung"))
        buffer_add_text(text, "hung, and was closed. Look for an endless loop.");
    else if (text_equal(state, "stopped"))
        buffer_add_text(text, "kept navigating away, and was closed.");
    else if (text_equal(state, "loading"))
        buffer_add_text(text, "has not loaded yet. Read the logs again in a moment.");
    else
        buffer_add_text(text, "has not loaded: no preview is open, so the page has not run.");
    if (view->port.serving && view->port.last_rev > view->port.rev)
        buffer_add_format(text, " Rev %" PRId64 ", with the latest write, has not loaded.",
                          view->port.last_rev);
    if (view->browser_trouble)
        buffer_add_format(text, " %s", view->browser_trouble);
    if (view->port.error)
        buffer_add_format(text, " The latest write is not served: %s", view->port.error);
    buffer_add_text(text, "\n");
}

static struct entries with_level(const void *ctx, struct entries all, const char *level)
{
    struct entries some = {0};

    for (size_t i = 0; i < all.count; i++)
        if (text_equal(all.items[i].level, level))
            APPEND(ctx, some.items, some.count, all.items[i]);
    return some;
}

static bool has_line(struct entries entries, const char *text)
{
    for (size_t i = 0; i < entries.count; i++)
        if (text_equal(entries.items[i].text, text))
            return true;
    return false;
}

struct problems {
    struct entries errors;
    struct entries warnings;
    struct texts unreported; /* found by reading the files, and not on the console */
    struct texts missing;
    size_t other_lines;
};

static struct problems find_problems(struct scope *scope, const struct view *view)
{
    struct entries lines = console_of_rev(scope, &view->port);
    struct findings found =
        view->port.serving ? rev_inspect(scope, &view->rev) : (struct findings){0};
    struct problems problems = {.errors = with_level(scope, lines, "error"),
                                .warnings = with_level(scope, lines, "warn"),
                                .missing = found.missing};

    problems.other_lines = lines.count - problems.errors.count - problems.warnings.count;
    for (size_t i = 0; i < found.lines.count; i++)
        if (!has_line(lines, found.lines.items[i]))
            APPEND(scope, problems.unreported.items, problems.unreported.count,
                   found.lines.items[i]);
    for (size_t i = 0; i < lines.count; i++) {
        const char *path = rev_absent_path(scope, lines.items[i].text);

        if (path && !texts_contain(problems.missing, path))
            APPEND(scope, problems.missing.items, problems.missing.count, path);
    }
    return problems;
}

static void describe_problems(struct buffer *text, const struct problems *problems)
{
    size_t all = problems->errors.count + problems->unreported.count + problems->warnings.count;
    size_t shown = 0;

    for (size_t i = 0; i < problems->errors.count && shown < PROBLEMS_SHOWN; i++, shown++)
        entry_describe(text, &problems->errors.items[i]);
    /* All of these, since the logs do not hold them. */
    for (size_t i = 0; i < problems->unreported.count; i++, shown++)
        entry_describe(text,
                       &(struct entry){.level = "error", .text = problems->unreported.items[i]});
    for (size_t i = 0; i < problems->warnings.count && shown < PROBLEMS_SHOWN; i++, shown++)
        entry_describe(text, &problems->warnings.items[i]);
    if (all > shown)
        buffer_add_format(text, "(%zu more problems are in the logs)\n", all - shown);
    else if (problems->other_lines)
        buffer_add_format(text, "(%zu other %s in the logs)\n", problems->other_lines,
                          problems->other_lines == 1 ? "line is" : "lines are");
}

static const struct problem *write_serve(struct scope *scope, const char *project, int64_t port,
                                         struct json **report)
{
    struct buffer text = {.ctx = scope};
    struct view view;

    TRY(read_view(scope, project, port, &view));

    struct problems problems = find_problems(scope, &view);
    bool ready = text_equal(view.state, "ready");

    if (view.port.serving)
        buffer_add_format(&text, "Serving %s%s on port %d (%" PRId64 " %s, %s). ", view.rev.prefix,
                          view.rev.entry, (int)port, view.rev.files,
                          view.rev.files == 1 ? "file" : "files",
                          text_of_size(scope, view.rev.bytes));
    describe_progress(&text, &view);
    if (ready && !view.browser_trouble && !problems.errors.count && !problems.unreported.count)
        buffer_add_text(&text, "No errors.\n");
    describe_problems(&text, &problems);
    *report = port_to_json(scope, &view.port);
    JSON_SET(*report, "load_ms", ready ? json_of_integer(scope, view.rev.load_ms) : NULL);
    JSON_SET(*report, "errors", entries_to_json(scope, problems.errors));
    JSON_SET(*report, "warnings", entries_to_json(scope, problems.warnings));
    JSON_SET(*report, "missing", problems.missing);
    JSON_SET(*report, "next", view.port.last_line);
    JSON_SET(*report, "text", buffer_text(&text));
    return NULL;
}

const struct problem *report_serve(struct scope *scope, const char *project, int64_t port,
                                   struct json **report)
{
    TRY(store_begin_read(scope));
    return store_end(scope, write_serve(scope, project, port, report));
}

static const struct problem *write_logs(struct scope *scope, const char *project, int64_t port,
                                        int64_t since, struct json **report)
{
    struct buffer text = {.ctx = scope};
    struct buffer lines = {.ctx = scope};
    struct entry first_error;
    struct view view;

    TRY(read_view(scope, project, port, &view));

    bool ahead = since > view.port.last_line;
    struct entries entries = console_since(scope, &view.port, ahead ? 0 : since);
    size_t first_shown = entries_describe_latest(&lines, entries);
    bool has_error = console_first_error(scope, &view.port, &first_error);

    describe_progress(&text, &view);
    if (has_error && (!entries.count || first_error.seq < entries.items[first_shown].seq)) {
        buffer_add_text(&text, "first error: ");
        entry_describe(&text, &first_error);
    }
    buffer_add_text(&text, entries.count ? buffer_text(&lines) : "No new console lines.\n");
    *report = json_object(scope);
    JSON_SET(*report, "rev", view.port.rev);
    JSON_SET(*report, "state", view.state);
    JSON_SET(*report, "entries", entries_to_json(scope, entries));
    JSON_SET(*report, "first_error", has_error ? entry_to_json(scope, &first_error) : NULL);
    JSON_SET(*report, "next", view.port.last_line);
    JSON_SET(*report, "reset", (bool)(ahead || (since && since < view.port.dropped_line)));
    JSON_SET(*report, "text", buffer_text(&text));
    return NULL;
}

const struct problem *report_logs(struct scope *scope, const char *project, int64_t port,
                                  int64_t since, struct json **report)
{
    TRY(store_begin_read(scope));
    return store_end(scope, write_logs(scope, project, port, since, report));
}
