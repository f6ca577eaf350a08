/* What a rev weighs, and how much a port may serve. Source maps weigh nothing. */
#pragma once

#include "core/preview/revs.h"

/* Counts a served file into the rev's totals, or with a `sign` of -1 out of them. */
void rev_count(struct rev *rev, const struct file *file, int sign);

/* Whether the totals, and `file` unless it is NULL, are within the limits. */
bool rev_fits(const struct config *config, const struct rev *rev, const struct file *file);

/* Counts the whole folder afresh. Over a limit, names the file or the count, and the remedy. */
MUST_USE const struct problem *rev_weigh(struct scope *scope, struct rev *rev);
