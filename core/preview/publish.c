#include "core/preview/publish.h"

#include "core/preview/events.h"
#include "core/preview/ports.h"
#include "core/preview/rev_limits.h"
#include "core/signals.h"
#include "sql/store.h"

enum {
    QUIET_MS = 250,
    LONGEST_PENDING_MS = 2000
};

struct pending {
    int64_t port;
    int64_t rev;
    int64_t publish_at;
};

static bool next_is_due(struct scope *scope, int64_t project_id, struct pending *next)
{
    struct rows *rows = store_rows(scope, Q_rev_list_pending, IN(project_id));

    *next = (struct pending){.publish_at = INT64_MAX};
    for (struct pending each; rows_next(rows, OUT(&each.port, &each.rev, &each.publish_at));)
        if (each.publish_at < next->publish_at)
            *next = each;
    /* A time further off than any that we set means that the clock was put back. */
    return next->rev &&
           (next->publish_at <= scope->now || next->publish_at > scope->now + LONGEST_PENDING_MS);
}

void publish_now(struct scope *scope, int64_t project_id, int64_t port, int64_t rev)
{
    store_run(scope, Q_rev_publish, IN(project_id, port, rev));
    store_run(scope, Q_port_show, IN(project_id, port, rev));
    rev_forget_spare(scope, project_id);
    event_add(scope, project_id, &(struct event){.type = "rev", .port = port, .rev = rev});
}

static void publish_due(struct scope *scope, int64_t project_id)
{
    for (struct pending next; next_is_due(scope, project_id, &next);)
        publish_now(scope, project_id, next.port, next.rev);
}

const struct problem *publish_catch_up(struct scope *scope, int64_t project_id, int64_t *next_at)
{
    struct pending next;

    while (next_is_due(scope, project_id, &next)) {
        /* If this is lost in a power cut, the next look publishes the very same rev. */
        TRY(store_begin_unsynced(scope));
        publish_due(scope, project_id);
        TRY(store_end(scope, NULL));
    }
    *next_at = next.publish_at;
    return NULL;
}

const struct problem *publish_open_project(struct scope *scope, const char *name,
                                           struct project *project)
{
    int64_t next_at;

    TRY(project_get(scope, name, project));
    return publish_catch_up(scope, project->id, &next_at);
}

/* Counts the change into the rev's totals. Returns whether it touched anything that is served. */
static bool count_change(const struct change *change, struct rev *rev, bool *fits)
{
    struct scope *scope = change->scope;
    bool touched = false;

    for (size_t i = 0; i < change->removed.count; i++) {
        if (rev_serves(scope, rev, &change->removed.items[i])) {
            rev_count(rev, &change->removed.items[i], -1);
            touched = true;
        }
    }
    for (size_t i = 0; i < change->added.count; i++) {
        if (rev_serves(scope, rev, &change->added.items[i])) {
            rev_count(rev, &change->added.items[i], 1);
            *fits = *fits && rev_fits(scope->config, rev, &change->added.items[i]);
            touched = true;
        }
    }
    return touched;
}

/* Why the rev cannot be served, or NULL. Its totals are trusted only while they fit. */
static const char *fault_of(struct scope *scope, struct rev *rev, bool fits)
{
    const struct problem *problem = fits ? NULL : rev_weigh(scope, rev);
    struct file entry;

    if (problem)
        return problem->detail;
    if (rev_find(scope, rev, rev->entry, &entry))
        return text_format(scope,
                           "The entry page %s%s is gone or cannot be served. Write it again, or "
                           "serve another entry.",
                           rev->prefix, rev->entry);
    return NULL;
}

static void save_pending(struct scope *scope, struct rev *rev)
{
    if (!rev->pending) {
        rev->number = 0;
        rev->created_at = scope->now;
        rev->pending = true;
        /* Waiting viewers must learn when to look again. */
        signal_raise_on_commit(scope, topic_of_events(rev->project_id));
    }
    rev->publish_at = scope->now + QUIET_MS;
    if (rev->publish_at > rev->created_at + LONGEST_PENDING_MS)
        rev->publish_at = rev->created_at + LONGEST_PENDING_MS;
    rev_save(scope, rev);
}

/* Returns what the port will show, or NULL if the change did not touch it. */
static const struct json *follow(const struct change *change, const struct port *port)
{
    struct scope *scope = change->scope;
    bool fits = !port->error;
    struct rev rev;

    if (!rev_load(scope, port->project_id, port->number, port->last_rev, &rev) ||
        !count_change(change, &rev, &fits))
        return NULL;
    rev.change = change->number;

    const char *fault = fault_of(scope, &rev, fits);
    struct json *preview = json_object(scope);

    JSON_SET(preview, "port", port->number);
    if (store_run(scope, Q_port_set_error, IN(port->project_id, port->number, fault)) && fault)
        event_add(scope, port->project_id,
                  &(struct event){.type = "error", .port = port->number, .rev = port->rev});
    if (fault) {
        JSON_SET(preview, "error",
                 text_format(scope, "%s Rev %lld stays up.", fault, (long long)port->last_rev));
    } else {
        save_pending(scope, &rev);
        JSON_SET(preview, "rev", rev.number);
    }
    return preview;
}

const struct json *publish_change(const struct change *change)
{
    struct scope *scope = change->scope;
    struct json *previews = json_array(scope);

    publish_due(scope, change->project.id);

    struct ports ports = port_list(scope, change->project.id);

    for (size_t i = 0; i < ports.count; i++) {
        const struct json *preview = follow(change, &ports.items[i]);

        if (preview)
            JSON_PUSH(previews, preview);
    }
    return previews;
}
