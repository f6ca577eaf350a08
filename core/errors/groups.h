/* Groups of errors that are the same but for their details. */
#pragma once

#include "core/errors/counts.h"

struct group {
    int64_t id;
    const char *grouped_by; /* fingerprint, stack or template */
    const char *title;
    const char *source;
    int64_t level;
    int64_t first_seen;
    int64_t last_seen;
    int64_t seen;
    int64_t last_error_id;

    /* In a list. */
    int64_t count;  /* in the filter's window */
    int64_t *trend; /* a count for each of the list's steps */
};

struct groups {
    struct group *items;
    size_t count;
    struct steps steps;
};

bool group_find(struct scope *scope, int64_t id, struct group *group);
MUST_USE const struct problem *group_get(struct scope *scope, const char *id, struct group *group);

/* The ids of a group's first and last kept error in a window, or 0. */
int64_t group_first_error(struct scope *scope, int64_t id, struct window window);
int64_t group_last_error(struct scope *scope, int64_t id, struct window window);

enum group_order {
    GROUPS_BY_COUNT,
    GROUPS_BY_LAST_SEEN,
};

/* The groups with errors that pass the filter, but for its release and trace. A search keeps those
 * with the words in their title, or in one of the newest errors that have them. Trends cover the
 * window, or its last 24 hours if it starts at 0. */
MUST_USE const struct problem *group_list(struct scope *scope, const struct error_filter *filter,
                                          enum group_order order, struct page *page,
                                          struct groups *groups);

/* One group as a list would show it, even if none of its errors passes the filter. */
MUST_USE const struct problem *group_describe(struct scope *scope, const char *id,
                                              const struct error_filter *filter,
                                              struct groups *one);
