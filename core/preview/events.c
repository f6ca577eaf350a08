#include "core/preview/events.h"

#include "core/base/crypto.h"
#include "core/signals.h"
#include "sql/store.h"

enum {
    EVENTS_KEPT = 200
};

void event_add(struct scope *scope, int64_t project_id, const struct event *event)
{
    int64_t seq = 0;

    store_get(scope, Q_event_insert,
              IN(project_id, event->type, event->port, event->rev, event->snippet_id), OUT(&seq));
    store_run(scope, Q_event_trim, IN(project_id, seq - EVENTS_KEPT));
    signal_raise_on_commit(scope, topic_of_events(project_id));
}

static struct json *event_to_json(const void *ctx, int64_t seq, const struct event *event)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "seq", seq);
    JSON_SET(json, "type", event->type);
    if (event->snippet_id) {
        JSON_SET(json, "id", id_format(json, event->snippet_id));
    } else {
        JSON_SET(json, "port", event->port);
        JSON_SET(json, "rev", event->rev);
    }
    return json;
}

static void add_unclaimed(struct scope *scope, int64_t project_id, const struct news *news)
{
    struct rows *rows = store_rows(scope, Q_snippet_list_unclaimed, IN(project_id));
    struct event event = {.type = "run_js"};

    while (rows_next(rows, OUT(&event.snippet_id)))
        JSON_PUSH(news->events, event_to_json(news->events, news->next, &event));
}

struct news events_since(struct scope *scope, int64_t project_id, int64_t since)
{
    struct news news = {.events = json_array(scope)};
    struct event event;
    int64_t seq;

    store_get(scope, Q_event_last, IN(project_id), OUT(&news.next));
    news.reset = since > news.next || (since >= 0 && since < news.next - EVENTS_KEPT);
    if (since < 0 || news.reset)
        add_unclaimed(scope, project_id, &news);
    if (since < 0 || since == news.next || news.reset)
        return news;

    struct rows *rows = store_rows(scope, Q_event_list, IN(project_id, since));

    while (rows_next(rows, OUT(&seq, &event.type, &event.port, &event.rev, &event.snippet_id))) {
        JSON_PUSH(news.events, event_to_json(news.events, seq, &event));
        news.next = seq;
    }
    return news;
}
