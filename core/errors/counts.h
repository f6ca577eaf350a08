/* How many errors there were, in any window, without reading them all. */
#pragma once

#include "core/errors/errors.h"

struct tally {
    int64_t group_id;
    int64_t count;
};

/* In the order of their groups' ids. */
struct tallies {
    struct tally *items;
    size_t count;
    int64_t by_level[LEVEL_COUNT];
};

/* Counts new errors, in their groups too. Reorders `errors`. */
void counts_add(struct scope *scope, struct errors errors);

/* Heeds the filter's window, group, levels, source and environment. */
struct tallies counts_read(struct scope *scope, const struct error_filter *filter);

int64_t tallies_of_group(const struct tallies *tallies, int64_t group_id);

/* A window, cut at round times. The first and the last step may be short. */
struct steps {
    struct window window;
    int64_t length;
    size_t count;
};

/* The shortest round steps of which at most `most`, 2 or more, cover the window. */
struct steps steps_over(struct window window, size_t most);
struct window step_at(const struct steps *steps, size_t index);

/* Removes some of the counts that end before `time`, or are older than the newest `most` of their
 * span. Sets `more` if it found any. */
MUST_USE const struct problem *counts_trim(struct scope *scope, int64_t time, int64_t most,
                                           bool *more);
