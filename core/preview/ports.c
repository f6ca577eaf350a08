#include "core/preview/ports.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/expiry.h"
#include "core/preview/events.h"
#include "core/preview/hosts.h"
#include "core/preview/unattended.h"

#define PORT_COLUMNS(p)                                                                            \
    OUT(&(p)->project_id, &(p)->number, &(p)->serving, &(p)->rev, &(p)->last_rev, &(p)->error,     \
        &(p)->last_line, &(p)->dropped_line)

static const struct problem *not_served(struct scope *scope, int64_t project_id, int64_t number)
{
    struct ports ports = port_list(scope, project_id);
    struct texts served = {0};

    for (size_t i = 0; i < ports.count; i++)
        APPEND(scope, served.items, served.count,
               text_format(scope, "%d", (int)ports.items[i].number));
    return problem_new(scope, PROBLEM_NOT_FOUND, "port_not_found",
                       "Nothing is served on port %d. Serve a folder on it%s%s.", (int)number,
                       served.count ? ", or use " : "", texts_join(scope, served, " or "));
}

const struct problem *port_get(struct scope *scope, int64_t project_id, int64_t number,
                               struct port *port)
{
    if (store_get(scope, Q_port_by_number, IN(project_id, number), PORT_COLUMNS(port)))
        return NULL;
    return not_served(scope, project_id, number);
}

const struct problem *port_get_rev(struct scope *scope, int64_t project_id, int64_t number,
                                   int64_t wanted, struct rev *rev)
{
    struct port port;

    TRY(port_get(scope, project_id, number, &port));
    if (!port.serving)
        return not_served(scope, project_id, number);
    if (wanted <= port.rev && rev_load(scope, project_id, number, wanted ? wanted : port.rev, rev))
        return NULL;
    return problem_new(scope, PROBLEM_NOT_FOUND, "rev_not_found",
                       "That rev is not published yet, or is gone. Leave \"rev\" out to get the "
                       "current one.");
}

struct ports port_list(struct scope *scope, int64_t project_id)
{
    struct rows *rows = store_rows(scope, Q_port_list, IN(project_id));
    struct ports ports = {0};
    struct port port;

    while (rows_next(rows, PORT_COLUMNS(&port)))
        APPEND(scope, ports.items, ports.count, port);
    return ports;
}

static const struct problem *stop(struct scope *scope, const char *name, int64_t number)
{
    struct project project;
    struct port port;

    TRY(project_get(scope, name, &project));
    TRY(port_get(scope, project.id, number, &port));
    if (!port.serving)
        return NULL;
    store_run(scope, Q_port_stop, IN(project.id, number, scope->now));
    store_run(scope, Q_port_drop_pending, IN(project.id, number));
    store_run(scope, Q_link_delete_of_port, IN(project.id, number, 0));
    rev_forget_spare(scope, project.id);
    event_add(scope, project.id, &(struct event){.type = "stop", .port = number, .rev = port.rev});
    return NULL;
}

const struct problem *port_stop(struct scope *scope, const char *project, int64_t number)
{
    TRY(store_begin(scope));
    return store_end(scope, stop(scope, project, number));
}

const char *port_state(struct scope *scope, const struct port *port, const struct rev *rev)
{
    if (!port->serving)
        return "stopped";
    if (rev->outcome)
        return rev->outcome;

    struct unattended_page page = unattended_page(scope, port->project_id, port->number);

    return page.coming || host_is_present(scope, port->project_id, port->number) ? "loading"
                                                                                 : "no_viewer";
}

struct json *port_to_json(struct scope *scope, const struct port *port)
{
    struct json *json = json_object(scope);
    struct rev rev = {0};

    if (port->serving)
        rev_load(scope, port->project_id, port->number, port->rev, &rev);
    JSON_SET(json, "port", port->number);
    JSON_SET(json, "rev", port->rev);
    JSON_SET(json, "state", port_state(scope, port, &rev));
    JSON_SET(json, "dir",
             rev.prefix && *rev.prefix ? text_copy(json, rev.prefix, strlen(rev.prefix) - 1)
                                       : rev.prefix);
    JSON_SET(json, "entry", rev.entry);
    JSON_SET(json, "files", rev.files);
    JSON_SET(json, "bytes", rev.bytes);
    JSON_SET(json, "error", port->error);
    return json;
}

struct json *ports_to_json(struct scope *scope, int64_t project_id)
{
    struct ports ports = port_list(scope, project_id);
    struct json *items = json_array(scope);

    for (size_t i = 0; i < ports.count; i++)
        JSON_PUSH(items, port_to_json(scope, &ports.items[i]));
    return items;
}

/* A stopped port's console stays for a day, for whoever asks what went wrong. */
static bool clear_stopped(struct scope *scope, const void *unused)
{
    int64_t project_id;
    int64_t port;

    (void)unused;
    if (!store_get(scope, Q_port_clear_next_stopped, IN(scope->now - DAY_MS),
                   OUT(&project_id, &port)))
        return false;
    store_run(scope, Q_port_clear_console, IN(project_id, port));
    store_run(scope, Q_port_clear_browser_page, IN(project_id, port));
    return true;
}

const struct problem *port_sweep(struct scope *scope)
{
    int64_t project_id;

    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_host_delete_gone, IN(scope->now));
    store_run(scope, Q_snippet_delete_abandoned, IN(scope->now - MINUTE_MS));
    store_run(scope, Q_screenshot_delete_abandoned, IN(scope->now - MINUTE_MS));
    TRY(store_end(scope, NULL));
    for (int64_t after = 0;
         store_get(scope, Q_rev_next_project_with_spare, IN(after), OUT(&project_id));
         after = project_id) {
        TRY(store_begin_unsynced(scope));
        rev_forget_spare(scope, project_id);
        TRY(store_end(scope, NULL));
        store_give_way(scope);
    }
    return expiry_repeat(scope, clear_stopped, NULL);
}
