#include "cli/serving.h"

#include <inttypes.h>
#include <string.h>

#include "cli/share.h"
#include "cli/terminal.h"
#include "cli/upload.h"

enum {
    SKIPPED_NAMED = 8,
    /* A check should not fail because its machine is slow. The reply comes once the page loads. */
    CHECK_WAIT_MS = 20000,
    WATCH_WAIT_MS = 2000,
};

struct round {
    struct folder folder;
    struct upload upload;
    const struct json *report;
    const struct json *logs;
    const struct json *link;
};

static const struct problem *serve(const void *ctx, struct serving *serving, struct round *round)
{
    int64_t wait_ms = serving->options->watch ? WATCH_WAIT_MS : CHECK_WAIT_MS;
    struct json *order = json_object(ctx);
    struct json *target = json_object(ctx);
    struct remote *remote = serving->remote;

    JSON_SET(order, "dir", serving->dir);
    JSON_SET(order, "entry", serving->entry);
    JSON_SET(order, "include", serving->folder.include);
    JSON_SET(order, "wait_ms", wait_ms);
    JSON_SET(target, "port", serving->port);
    terminal_status("Loading the page");
    TRY(remote_call(ctx, remote,
                    CALL("PUT", remote_port_path(ctx, remote, serving->port, ""), .json = order),
                    &round->report));
    TRY(console_fetch(ctx, remote, serving->port, serving->printed.since, 0, &round->logs));
    serving->printed = (struct console_cursor){json_get_integer(round->logs, "next", 0),
                                               json_get_integer(round->report, "rev", 0)};
    return share_link(ctx, remote, target, serving->ttl, &round->link);
}

static void note_upload(const void *ctx, const struct serving *serving, const struct round *round)
{
    const struct upload *upload = &round->upload;
    struct texts skipped = round->folder.skipped;
    size_t unnamed = skipped.count > SKIPPED_NAMED ? skipped.count - SKIPPED_NAMED : 0;

    skipped.count -= unnamed;
    if (skipped.count && !serving->was_shown)
        terminal_note(ctx, "Skipped %s%s.", texts_join(ctx, skipped, ", "),
                      unnamed ? text_format(ctx, " and %zu more", unnamed) : "");
    if (!upload->written && !upload->deleted)
        terminal_note(ctx, "No file has changed.");
    else
        terminal_note(ctx, "Changed %" PRId64 " %s and deleted %" PRId64 "; sent %s.",
                      upload->written, upload->written == 1 ? "file" : "files", upload->deleted,
                      text_of_size(ctx, upload->sent_bytes));
}

/* The report's own text leaves out most of the console, and alone has the errors that were found by
 * reading the files. */
static void print_text(const void *ctx, const struct round *round)
{
    const char *console =
        console_describe(ctx, round->logs, json_get_integer(round->report, "rev", 0));
    struct texts lines = text_split(ctx, reply_text(round->report, "text"), "\n");

    terminal_print(ctx, lines.count ? lines.items[0] : "");
    terminal_print(ctx, reply_text(round->link, "url"));
    terminal_print(ctx, console);
    for (size_t i = 1; i < lines.count; i++)
        if (*lines.items[i] != '(' && !strstr(console, lines.items[i]))
            terminal_print(ctx, lines.items[i]);
}

static void print_as_json(const void *ctx, const struct round *round)
{
    struct json entries = reply_list(round->logs, "entries");
    struct json *json = json_object(ctx);
    struct json *upload = json_object(json);
    struct json *console = json_array(json);

    for (size_t i = 0; i < round->report->count; i++)
        json_add(json, round->report->members[i].name, round->report->members[i].value);
    for (size_t i = 0; i < entries.count; i++)
        if (json_get_integer(entries.members[i].value, "rev", 0) ==
            json_get_integer(json, "rev", 0))
            JSON_PUSH(console, entries.members[i].value);
    JSON_SET(upload, "sent_files", round->upload.sent_files);
    JSON_SET(upload, "sent_bytes", round->upload.sent_bytes);
    JSON_SET(upload, "written", round->upload.written);
    JSON_SET(upload, "deleted", round->upload.deleted);
    JSON_SET(upload, "skipped", round->folder.skipped);
    JSON_SET(json, "url", json_get(round->link, "url"));
    JSON_SET(json, "expires_at", json_get(round->link, "expires_at"));
    JSON_SET(json, "entries", console);
    JSON_SET(json, "upload", upload);
    print_json(ctx, json);
}

/* A link shows one rev, so someone who is watching gets the page that follows the port. */
static void offer_page(const void *ctx, const struct serving *serving, const struct round *round)
{
    const struct remote *remote = serving->remote;
    const char *live = CONCAT(ctx, remote->origin.text, "/library/", remote->project, "/previews");

    if (serving->options->watch)
        terminal_note(ctx, "This page reloads with each change, once you are signed in: %s", live);
    if (serving->options->open)
        share_open(ctx, serving->options->watch ? live : reply_text(round->link, "url"));
}

static const struct problem *judge(const void *ctx, const struct round *round)
{
    const char *state = reply_text(round->report, "state");

    if (reply_list(round->report, "errors").count || reply_list(round->report, "missing").count ||
        json_get_text(json_get(round->logs, "first_error"), "text") ||
        strstr(reply_text(round->report, "text"), "\nerror "))
        return FAILED(ctx, "The page has errors.");
    if (text_equal(state, "hung") || text_equal(state, "stopped"))
        return FAILED(ctx, "The page had to be closed.");
    if (text_equal(state, "loading"))
        return NOT_RUN(ctx, "The page did not load in time, so it has not been checked.");
    if (!text_equal(state, "ready"))
        return NOT_RUN(ctx, "The page did not run, so it has not been checked. The server needs "
                            "browser.enabled, or a host that has the preview open.");
    /* Such as a page that loaded, and then took its browser down. */
    if (!strstr(reply_text(round->report, "text"), "\nNo errors."))
        return FAILED(ctx, "The page did not keep running.");
    return NULL;
}

const struct problem *serving_round(const void *ctx, struct serving *serving,
                                    const struct problem **verdict)
{
    struct round round = {0};

    *verdict = NULL;
    TRY(folder_scan(ctx, &serving->folder, &round.folder));
    if (!round.folder.count)
        return problem_new(ctx, PROBLEM_NOT_FOUND, "entry_not_found",
                           "%s holds no file to serve, so nothing was changed.",
                           serving->folder.path);
    TRY(upload_folder(ctx, serving->remote, &round.folder, serving->dir, &round.upload));
    if (serving->is_served && !round.upload.written && !round.upload.deleted)
        return NULL;
    if (!serving->options->json)
        note_upload(ctx, serving, &round);
    serving->is_served = false;
    TRY(serve(ctx, serving, &round));
    if (serving->options->json)
        print_as_json(ctx, &round);
    else
        print_text(ctx, &round);
    if (!serving->was_shown)
        offer_page(ctx, serving, &round);
    serving->is_served = serving->was_shown = true;
    *verdict = judge(ctx, &round);
    return NULL;
}
