/* Projects: the unit of ownership, of limits and of erasure. */
#pragma once

#include "core/keys.h"

struct project {
    int64_t id;
    const char *name;
    int64_t created_at;
    int64_t last_change;
    int64_t files;
    int64_t old_versions;
    int64_t bytes; /* each distinct content once, old versions included */
};

struct projects {
    struct project *items;
    size_t count;
};

MUST_USE const struct problem *project_check_name(const void *ctx, const char *name);
MUST_USE const struct problem *project_get(struct scope *scope, const char *name,
                                           struct project *project);
bool project_find(struct scope *scope, const char *name, struct project *project);

/* Gets the project, creating it if it is new. Needs a write transaction. */
MUST_USE const struct problem *project_ensure(struct scope *scope, const char *name,
                                              struct project *project);

/* The projects that `key` may use, by name. */
struct projects project_list(struct scope *scope, const struct key *key, struct page *page);

/* Ends the project's links at once, then erases its content in short transactions. */
MUST_USE const struct problem *project_delete(struct scope *scope, const char *name);

/* Finishes any erasure that was interrupted. */
MUST_USE const struct problem *project_sweep(struct scope *scope);
