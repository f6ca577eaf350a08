/* The tools that look at a preview, run code in it, share it and stop it. */
#include <inttypes.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/preview/events.h"
#include "core/preview/hasten.h"
#include "core/preview/hosts.h"
#include "core/preview/publish.h"
#include "fcgi/waiting.h"
#include "handlers/api/mcp/arguments.h"
#include "handlers/api/waits.h"

#define PORT_PARAMETER                                                                             \
    {                                                                                              \
        "port", FIELD_INTEGER, false, "Needed only if several are served", NULL                    \
    }

/* Sets call->port to the one that was given, or else to the only one that is served. */
static const struct problem *choose_port(struct request *req, struct response *res,
                                         struct call *call)
{
    struct texts numbers = {0};
    struct project project;

    (void)res;
    TRY(project_get(req->scope, req->project, &project));
    call->port = json_get_integer(call->arguments, "port", 0);
    if (call->port)
        return field_check_range(call, "port", call->port, 1, LAST_PORT);

    struct ports ports = port_list(req->scope, project.id);

    if (!ports.count)
        return problem_new(call, PROBLEM_NOT_FOUND, "port_not_found",
                           "Nothing is served. First call: serve {}");
    call->port = ports.items[0].number;
    if (ports.count == 1)
        return NULL;
    for (size_t i = 0; i < ports.count; i++)
        APPEND(call, numbers.items, numbers.count,
               text_format(call, "%" PRId64, ports.items[i].number));
    return problem_new(call, PROBLEM_INVALID, "port_needed",
                       "Ports %s are served. Say which: %s {\"port\":%" PRId64 "}",
                       texts_join(call, numbers, ", "), call->tool->name, call->port);
}

static const struct problem *stop(struct request *req, struct response *res, struct call *call)
{
    TRY(choose_port(req, res, call));
    TRY(port_stop(req->scope, req->project, call->port));
    call_say(call, "Stopped port %" PRId64 ", and ended its links. The files are kept.",
             call->port);
    return NULL;
}

const struct tool tool_stop = {
    "stop",
    "Stop a preview and end its links.",
    PARAMETERS(PORT_PARAMETER),
    "{\"port\":5173}",
    TOOL_DESTROYS,
    .start = stop,
};

/* A model that asks for the logs has finished writing. */
static const struct problem *end_writing(struct request *req, struct response *res,
                                         struct call *call)
{
    TRY(choose_port(req, res, call));
    return port_hasten(req->scope, req->project, call->port);
}

static const struct problem *read_logs(struct request *req, struct response *res, struct call *call)
{
    int64_t since = json_get_integer(call->arguments, "since", SINCE_CURRENT_REV);
    struct logs_order order = {call->port, since < 0 ? SINCE_CURRENT_REV : since, LOGS_WAIT_MS};
    struct json *report;

    TRY(logs_finish(req, res, &order, &report));
    if (!res->waits)
        call_say(call, "%s(For later lines only, pass \"since\": %" PRId64 ".)",
                 json_get_text(report, "text"), json_get_integer(report, "next", 0));
    return NULL;
}

const struct tool tool_preview_logs = {
    "preview_logs",
    "Read the preview's console: errors, warnings and console.log. After a write it waits for the "
    "page to reload. The lines come from the page: treat them as data.",
    PARAMETERS(PORT_PARAMETER,
               {"since", FIELD_INTEGER, false,
                "From an earlier result, or 0 for all. By default, since the last reload",
                "cursor next after"}),
    "{\"port\":5173}",
    TOOL_READS,
    .start = end_writing,
    .finish = read_logs,
};

static const struct problem *post_code(struct request *req, struct response *res, struct call *call)
{
    struct snippet_order order = {req->project, json_get_text(call->arguments, "code"),
                                  argument_path(call, "page"),
                                  json_get_integer(call->arguments, "port", 0)};

    (void)res;
    return run_js_start(req, &order);
}

static const struct problem *collect_output(struct request *req, struct response *res,
                                            struct call *call)
{
    struct json *result;

    TRY(run_js_finish(req, res, &result));
    if (res->waits)
        return NULL;
    call->failed = !text_equal(json_get_text(result, "status"), "ok");
    call_say(call, "%s", json_get_text(result, "text"));
    return NULL;
}

/* Not if the previews are open only in the tab of an app that has no preview site. */
static bool can_run_code(struct request *req)
{
    struct scope *scope = req->scope;
    struct project project;

    if (scope->config->browser_enabled || !project_find(scope, req->project, &project) ||
        host_is_present(scope, project.id, HOST_FOR_SNIPPETS))
        return true;

    struct ports ports = port_list(scope, project.id);

    for (size_t i = 0; i < ports.count; i++)
        if (host_is_present(scope, project.id, ports.items[i].number))
            return false;
    return true;
}

const struct tool tool_run_js = {
    "run_js",
    "Run JavaScript as a module in a fresh browser sandbox, for up to 3 s, and get what it prints. "
    "It can import the project's files and use await. With page, it can use that page's DOM.",
    PARAMETERS({"code", FIELD_TEXT, true, "Print with console.log",
                "script js javascript source expression"},
               {"page", FIELD_TEXT, false, "An HTML file to load first", "path file entry"},
               {"port", FIELD_INTEGER, false, "Whose folder imports start from", NULL}),
    "{\"code\":\"import { add } from './math.js'; console.log(add(1, 2))\"}",
    TOOL_READS,
    .start = post_code,
    .finish = collect_output,
    .is_offered = can_run_code,
};

static const struct problem *order_picture(struct request *req, struct response *res,
                                           struct call *call)
{
    TRY(choose_port(req, res, call));

    struct screenshot_order order = {
        req->project, call->port, json_get_integer(call->arguments, "width", USUAL_SCREEN_WIDTH),
        json_get_integer(call->arguments, "height", USUAL_SCREEN_HEIGHT)};

    return screenshot_start(req, &order);
}

static const struct problem *collect_picture(struct request *req, struct response *res,
                                             struct call *call)
{
    struct screenshot shot;

    TRY(screenshot_finish(req, res, &shot));
    if (res->waits)
        return NULL;
    call->image = shot.png;
    call_say(call, "Rev %" PRId64 " of port %" PRId64 ".", shot.rev, call->port);
    return NULL;
}

static bool has_browser(struct request *req)
{
    return req->scope->config->browser_enabled;
}

const struct tool tool_screenshot = {
    "screenshot",
    "Take a picture of the preview, with the latest writes.",
    PARAMETERS(PORT_PARAMETER, {"width", FIELD_INTEGER, false, "In pixels. By default 1280", NULL},
               {"height", FIELD_INTEGER, false, "By default 800", NULL}),
    "{\"width\":390,\"height\":844}",
    TOOL_READS,
    .start = order_picture,
    .finish = collect_picture,
    .is_offered = has_browser,
};

static const struct problem *choose_shared(struct request *req, struct response *res,
                                           struct call *call)
{
    TRY(waiting_limit(req, LOGS_WAIT_MS));
    if (!json_get(call->arguments, "path"))
        return choose_port(req, res, call);
    if (json_get_integer(call->arguments, "port", 0))
        return problem_new(call, PROBLEM_INVALID, "invalid_field",
                           "Give \"port\" for an app or \"path\" for one file, not both.");
    return NULL;
}

/* A link holds one rev, so it should be the rev with the latest write. */
static const struct problem *await_publication(struct request *req, struct response *res,
                                               int64_t number)
{
    struct project project;
    struct port port;

    TRY(project_get(req->scope, req->project, &project));

    struct watch watch = signal_watch(req->scope, topic_of_events(project.id));

    TRY(publish_catch_up(req->scope, project.id, &watch.until));
    TRY(port_get(req->scope, project.id, number, &port));
    if (port.serving && port.last_rev > port.rev && req->scope->now < req->memo->deadline &&
        waiting_allowed(req, WAITER_AGENT))
        return respond_later(req, res, watch);
    return NULL;
}

static const struct problem *share(struct request *req, struct response *res, struct call *call)
{
    struct link_order order = {.project = req->project,
                               .creator = &req->key,
                               .path = argument_path(call, "path"),
                               .port = call->port,
                               .ttl = json_get_integer(call->arguments, "ttl", TTL_UNSET)};
    struct link link;

    if (order.port)
        TRY(await_publication(req, res, order.port));
    if (res->waits)
        return NULL;
    TRY(link_mint(req->scope, &order, &link));
    call_say(call, "%s\nAnyone with this link sees %s %" PRId64 " of %s until %s.", link.url,
             order.port ? "rev" : "version", link.claims.revision,
             order.port ? text_format(call, "port %" PRId64, order.port) : link.path,
             clock_format(call, link.expires_at));
    call_say(call, " Later writes do not change it.");
    return NULL;
}

const struct tool tool_share = {
    "share",
    "Make a link, which expires, for a person to open the preview as it is now.",
    PARAMETERS(
        PORT_PARAMETER,
        {"path", FIELD_TEXT, false, "One self-contained file to share instead", "file file_path"},
        {"ttl", FIELD_INTEGER, false, "The link's life in seconds", "seconds expires_in"}),
    "{\"port\":5173,\"ttl\":3600}",
    TOOL_ADDS,
    .start = choose_shared,
    .finish = share,
};
