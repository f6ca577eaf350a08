/* run_js: the agent posts a snippet, one host claims and runs it, and the agent collects the
 * result. Nothing here is synced to disk, because nobody waits for it after a crash. */
#pragma once

#include "core/preview/entries.h"
#include "core/preview/links.h"
#include "core/signals.h"

enum {
    SNIPPET_RUN_MS = 3000
};

struct snippet_order {
    const char *project;
    const char *code;
    const char *page; /* from the project's root or a served folder; NULL for a blank one */
    int64_t port;     /* whose folder is the root; 0 for the page's port, or else the first */
};

MUST_USE const struct problem *snippet_post(struct scope *scope, const struct snippet_order *order,
                                            int64_t *id);

/* Gives {status, duration_ms, entries, text}, once, or NULL and what to wait for. With `last_call`
 * it never asks to wait. */
MUST_USE const struct problem *snippet_collect(struct scope *scope, const char *project, int64_t id,
                                               bool last_call, struct json **result,
                                               struct watch *watch);

/* Only the first host to ask gets the code, and a link that lasts as long as the run. `order` names
 * the project, the host and the origin. */
MUST_USE const struct problem *snippet_claim(struct scope *scope, const char *id,
                                             struct link_order order, const char **code,
                                             struct link *link);

struct snippet_result {
    const char *status;
    int64_t duration_ms;
    struct entries entries;
};

MUST_USE const struct problem *snippet_finish(struct scope *scope, const char *project,
                                              const struct key *host, const char *id,
                                              const struct snippet_result *result);
