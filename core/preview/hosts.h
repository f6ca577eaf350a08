/* Which projects have a preview open in a browser that reports to the agent. */
#pragma once

#include "core/keys.h"

struct host {
    int64_t project_id;
    const char *client; /* the embed element's own random name */
    const struct key *key;
    int64_t port; /* 0 if it shows them all */
    bool in_tab;
};

/* Counts the host as there for `wait_ms`, and a little longer for it to ask again. */
MUST_USE const struct problem *host_arrive(struct scope *scope, const struct host *host,
                                           int64_t wait_ms);
MUST_USE const struct problem *host_leave(struct scope *scope, const char *project,
                                          const struct key *key, const char *client);

enum {
    HOST_FOR_SNIPPETS = 0
};

/* Whether a host shows the port, or with HOST_FOR_SNIPPETS, whether any can run one. */
bool host_is_present(struct scope *scope, int64_t project_id, int64_t port);
