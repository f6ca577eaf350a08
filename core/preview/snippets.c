#include "core/preview/snippets.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/media.h"
#include "core/preview/events.h"
#include "core/preview/hosts.h"
#include "core/preview/ports.h"
#include "core/preview/unattended.h"
#include "core/rates.h"
#include "sql/store.h"

/* The second allows for the page to load before the snippet's own time starts. */
enum {
    CLAIM_WITHIN_MS = 5000,
    RESULT_WITHIN_MS = 20000
};

static const char *statuses[] = {"ok", "error", "timeout"};

/* The port of the page in which the unattended browser would run a snippet of this project. */
static int64_t browser_port(struct scope *scope, int64_t project_id)
{
    struct ports ports = port_list(scope, project_id);
    int64_t port = ports.count ? ports.items[0].number : USUAL_PORT;

    store_get(scope, Q_browser_page_of_project, IN(project_id), OUT(&port));
    return port;
}

static const struct problem *no_host(struct scope *scope, const char *browser_trouble)
{
    return problem_new(scope, PROBLEM_CONFLICT, "no_preview_open",
                       "run_js needs a browser that has this project's preview open on a preview "
                       "site, with a host token. Open one, then try again.%s%s",
                       browser_trouble ? " " : "", browser_trouble ? browser_trouble : "");
}

/* Starts the snippet's rev from a served port's, so that paths mean what they do in the preview. */
static const struct problem *choose_folder(struct scope *scope, const struct snippet_order *order,
                                           struct rev *rev)
{
    struct ports ports = port_list(scope, rev->project_id);
    struct rev served;

    if (order->port)
        return port_get_rev(scope, rev->project_id, order->port, 0, rev);
    for (size_t i = 0; i < ports.count; i++) {
        TRY(port_get_rev(scope, rev->project_id, ports.items[i].number, 0, &served));
        if (i == 0 ||
            (order->page && *served.prefix && text_starts_with(order->page, served.prefix)))
            *rev = served;
    }
    return NULL;
}

static const struct problem *choose_page(struct scope *scope, const char *page, struct rev *rev)
{
    struct file file;

    rev->entry = BLANK_PAGE;
    if (!page || !*page)
        return NULL;
    page += *page == '/';

    const char *inside = text_starts_with(page, rev->prefix) ? page + strlen(rev->prefix) : page;
    const char *absence = rev_find(scope, rev, inside, &file);

    if (absence)
        return problem_new(scope, PROBLEM_NOT_FOUND, "file_not_found", "\"page\" gives: %s.",
                           absence);
    if (!media_is_html(media_of_path(file.path)))
        return problem_new(
            scope, PROBLEM_INVALID, "invalid_field",
            "\"page\" must be an HTML file. To use a script, import it in the code.");
    rev->entry = file.path;
    return NULL;
}

static const struct problem *post(struct scope *scope, const struct snippet_order *order,
                                  int64_t *id)
{
    struct project project;

    TRY(project_get(scope, order->project, &project));

    struct rev rev = {.project_id = project.id, .prefix = "", .include = ""};

    TRY(choose_folder(scope, order, &rev));
    rev.port = SNIPPET_PORT;
    rev.number = 0;
    rev.change = project.last_change;
    TRY(choose_page(scope, order->page, &rev));

    bool hosted = host_is_present(scope, project.id, HOST_FOR_SNIPPETS);

    if (!hosted && unattended_unavailable(scope))
        return no_host(scope, unattended_unavailable(scope));
    TRY(unattended_want(scope, project.id, browser_port(scope, project.id),
                        scope->now + (hosted ? HOSTS_HEAD_START_MS : 0)));
    rev_save(scope, &rev);
    store_get(scope, Q_snippet_insert,
              IN(id_new(scope->now), project.id, rev.number, scope->now, order->code), OUT(id));
    event_add(scope, project.id, &(struct event){.type = "run_js", .snippet_id = *id});
    return NULL;
}

const struct problem *snippet_post(struct scope *scope, const struct snippet_order *order,
                                   int64_t *id)
{
    TRY(rate_spend(scope, RATE_RUN_JS, order->project, 1));
    TRY(store_begin_unsynced(scope));
    return store_end(scope, post(scope, order, id));
}

static struct json *result_to_json(const void *ctx, const struct snippet_result *result,
                                   bool answered)
{
    struct buffer text = {.ctx = ctx};
    struct json *json = json_object(ctx);

    if (!answered)
        buffer_add_text(&text, "timeout: the browser took the code, and did not report back.\n");
    else if (text_equal(result->status, "timeout"))
        buffer_add_format(&text, "timeout: it was stopped after %d s.\n", SNIPPET_RUN_MS / 1000);
    else
        buffer_add_format(&text, "%s after %d ms.%s\n", result->status, (int)result->duration_ms,
                          result->entries.count ? "" : " It printed nothing: use console.log.");
    entries_describe_latest(&text, result->entries);
    JSON_SET(json, "status", result->status);
    JSON_SET(json, "duration_ms", result->duration_ms);
    JSON_SET(json, "entries", entries_to_json(json, result->entries));
    JSON_SET(json, "text", buffer_text(&text));
    return json;
}

static const struct problem *discard(struct scope *scope, int64_t project_id, int64_t id,
                                     int64_t rev)
{
    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_snippet_delete, IN(id));
    store_run(scope, Q_link_delete_of_port, IN(project_id, SNIPPET_PORT, rev));
    rev_forget_spare(scope, project_id);
    return store_end(scope, NULL);
}

const struct problem *snippet_collect(struct scope *scope, const char *name, int64_t id,
                                      bool last_call, struct json **json, struct watch *watch)
{
    struct snippet_result result = {0};
    const struct json *entries = NULL;
    struct bytes stored = {0};
    struct project project;
    int64_t created_at = 0;
    int64_t claimed_by = 0;
    int64_t rev = 0;

    *json = NULL;
    TRY(project_get(scope, name, &project));
    *watch = signal_watch(scope, topic_of_reports(project.id));
    if (!store_get(
            scope, Q_snippet_progress, IN(id, project.id),
            OUT(&rev, &created_at, &claimed_by, &result.status, &result.duration_ms, &stored)))
        return no_host(scope, NULL);

    struct unattended_page page =
        unattended_page(scope, project.id, browser_port(scope, project.id));

    if (claimed_by || page.coming)
        watch->until = created_at + RESULT_WITHIN_MS;
    else if (host_is_present(scope, project.id, HOST_FOR_SNIPPETS))
        watch->until = created_at + CLAIM_WITHIN_MS;
    if (!result.status && !last_call && scope->now < watch->until)
        return NULL;
    TRY(discard(scope, project.id, id, rev));
    if (!claimed_by)
        return no_host(scope, page.failure);
    if (result.status)
        TRY(json_parse(scope, stored, &entries));
    else
        result =
            (struct snippet_result){.status = "timeout", .duration_ms = scope->now - created_at};
    TRY(entries_read(scope, entries, &result.entries));
    *json = result_to_json(scope, &result, entries);
    return NULL;
}

static const struct problem *not_yours(const void *ctx)
{
    return problem_new(ctx, PROBLEM_CONFLICT, "run_taken",
                       "Another host has this run, or it is over. There is nothing to do.");
}

static const struct problem *claim(struct scope *scope, const char *id, struct link_order *order,
                                   const char **code, struct link *link)
{
    struct project project;
    int64_t number;

    TRY(project_get(scope, order->project, &project));
    if (!id_parse(id, &number) ||
        !store_get(scope, Q_snippet_claim, IN(number, project.id, order->creator->id),
                   OUT(&order->version, code)))
        return not_yours(scope);
    order->port = SNIPPET_PORT;
    order->ttl = TTL_UNSET;
    return link_mint(scope, order, link);
}

const struct problem *snippet_claim(struct scope *scope, const char *id, struct link_order order,
                                    const char **code, struct link *link)
{
    TRY(store_begin_unsynced(scope));
    return store_end(scope, claim(scope, id, &order, code, link));
}

const struct problem *snippet_finish(struct scope *scope, const char *name, const struct key *host,
                                     const char *id, const struct snippet_result *result)
{
    const char *entries = json_encode(scope, entries_to_json(scope, result->entries)).data;
    struct project project;
    int64_t number;

    if (!texts_contain((struct texts){statuses, COUNT(statuses)}, result->status))
        return problem_new(scope, PROBLEM_INVALID, "invalid_field",
                           "\"status\" must be ok, error or timeout.");
    TRY(project_get(scope, name, &project));
    TRY(store_begin_unsynced(scope));
    signal_raise_on_commit(scope, topic_of_reports(project.id));
    if (id_parse(id, &number) &&
        store_run(scope, Q_snippet_finish,
                  IN(number, project.id, host->id, result->status, result->duration_ms, entries)))
        return store_end(scope, NULL);
    return store_end(scope, not_yours(scope));
}
