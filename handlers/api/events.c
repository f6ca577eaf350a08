#include "handlers/api/handlers.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "core/preview/events.h"
#include "core/preview/hosts.h"
#include "core/preview/ports.h"
#include "core/preview/publish.h"
#include "fcgi/waiting.h"
#include "sql/store.h"

/* A guest may give a client too, and still does not count as having the preview open. */
static const struct problem *note_host(struct request *req, int64_t project_id)
{
    struct host host = {.project_id = project_id, .key = &req->key};
    int64_t in_tab = 0;

    TRY(request_query(req, "client", &host.client));
    TRY(request_query_integer(req, "port", 1, LAST_PORT, &host.port));
    TRY(request_query_integer(req, "in_tab", 0, 1, &in_tab));
    host.in_tab = in_tab;
    if (!host.client || req->key.role == ROLE_GUEST || req->memo->resumed)
        return NULL;
    return host_arrive(req->scope, &host, req->memo->deadline - req->scope->now);
}

/* The header keeps the URL the same from call to call, which spares a browser a preflight. */
static const struct problem *read_cursor(const struct request *req, int64_t *since)
{
    const char *header = request_variable(req, "HTTP_LAST_EVENT_ID");

    if (header && (!text_to_integer(header, since) || *since < 0))
        return problem_new(req->scope, PROBLEM_INVALID, "invalid_field",
                           "Last-Event-ID must be the \"next\" of an earlier reply.");
    return request_query_integer(req, "since", 0, INT64_MAX, since);
}

/* What a woken request asks, so that a crowd can share one answer. */
static const char *shared_question(const struct request *req, int64_t since)
{
    return text_format(req->scope, "%s %" PRId64, req->project, since);
}

static const struct problem *answer_or_wait(struct request *req, struct response *res,
                                            int64_t project_id, int64_t since, struct watch watch)
{
    struct scope *scope = req->scope;
    struct news news = events_since(scope, project_id, since);
    bool quiet = since >= 0 && !news.reset && !news.events->count;
    bool wants_to_wait = quiet && scope->now < req->memo->deadline;
    struct json *json = json_object(scope);

    if (wants_to_wait && waiting_allowed(req, WAITER_VIEWER))
        return respond_later(req, res, watch);
    JSON_SET(json, "events", news.events);
    JSON_SET(json, "next", news.next);
    JSON_SET(json, "reset", news.reset);
    JSON_SET(json, "retry_ms", wants_to_wait ? WAITING_RETRY_MS : 0);
    if (!quiet)
        JSON_SET(json, "ports", ports_to_json(scope, project_id));
    TRY(store_outcome(scope, respond_json(res, 200, json)));
    if (!quiet && req->memo->resumed)
        waiting_share(req, shared_question(req, since), res);
    return NULL;
}

const struct problem *events_get(struct request *req, struct response *res)
{
    struct scope *scope = req->scope;
    struct project project;
    int64_t wait_ms = 0;
    int64_t since = -1;

    TRY(read_cursor(req, &since));
    if (req->memo->resumed && waiting_recall(req, shared_question(req, since), res))
        return NULL;
    TRY(request_query_integer(req, "wait_ms", 0, INT64_MAX, &wait_ms));
    TRY(waiting_limit(req, wait_ms));
    TRY(project_get(scope, req->project, &project));
    TRY(note_host(req, project.id));

    struct watch watch = scope->now < req->memo->deadline
                             ? signal_watch(scope, topic_of_events(project.id))
                             : (struct watch){0};

    TRY(publish_catch_up(scope, project.id, &watch.until));
    TRY(store_begin_read(scope));
    return store_end(scope, answer_or_wait(req, res, project.id, since, watch));
}

const struct problem *hosts_leave(struct request *req, struct response *res)
{
    TRY(host_leave(req->scope, req->project, &req->key, request_param(req, "client")));
    return respond_empty(res, 204);
}
