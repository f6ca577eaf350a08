/* The full-text index, which also serves every filter of a list of errors. */
#pragma once

#include "core/errors/errors.h"

/* Both put `errors` in the order of their ids, which the index takes many times faster. */
void search_add(struct scope *scope, struct errors errors);
void search_remove(struct scope *scope, struct errors errors);

/* The FTS5 query for all of `filter` but its window, or NULL if that lets everything through. */
MUST_USE const struct problem *search_query(const void *ctx, const struct error_filter *filter,
                                            const char **query);
