#include "core/preview/hosts.h"

#include <string.h>

#include "core/preview/events.h"
#include "core/projects.h"
#include "core/signals.h"
#include "sql/store.h"

/* A row is written with the longer margin, and is good enough while it has the shorter, so that a
 * host that polls quickly does not write each time. */
enum {
    MARGIN_MS = 3000,
    WRITTEN_MARGIN_MS = 6000,
    MAX_CLIENT_LENGTH = 64,
    GONE = -1
};

static const struct problem *note(struct scope *scope, const struct host *host, int64_t until)
{
    size_t length = strspn(host->client, "abcdefghijklmnopqrstuvwxyz0123456789-");
    struct key key;

    if (length > MAX_CLIENT_LENGTH || host->client[length])
        return problem_new(scope, PROBLEM_INVALID, "invalid_field",
                           "\"client\" must be up to 64 of a-z, 0-9 and dash.");
    TRY(store_begin_unsynced(scope));
    if (key_find(scope, host->key->id, &key))
        store_run(scope, Q_host_note,
                  IN(host->project_id, host->client, key.id, host->port, host->in_tab, until));
    return store_end(scope, NULL);
}

const struct problem *host_arrive(struct scope *scope, const struct host *host, int64_t wait_ms)
{
    int64_t until = scope->now + wait_ms;

    if (store_get(scope, Q_host_is_noted,
                  IN(host->project_id, host->client, host->key->id, host->port, host->in_tab,
                     until + MARGIN_MS),
                  NULL))
        return NULL;
    return note(scope, host, until + WRITTEN_MARGIN_MS);
}

/* The row stays for a while, because the goodbye can overtake the host's last request. */
const struct problem *host_leave(struct scope *scope, const char *name, const struct key *key,
                                 const char *client)
{
    struct project project;

    TRY(project_get(scope, name, &project));
    TRY(note(scope, &(struct host){project.id, client, key, GONE, false},
             scope->now + WRITTEN_MARGIN_MS));
    signal_raise(scope->config, topic_of_reports(project.id));
    return NULL;
}

bool host_is_present(struct scope *scope, int64_t project_id, int64_t port)
{
    return store_get(scope, Q_host_any, IN(project_id, port, scope->now), NULL);
}
