/* Changes to a text that add and remove no line break, and what they do to its columns. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

struct edit {
    struct bytes old; /* within the source */
    const char *text; /* ASCII */
    bool marks_code;  /* positions from here on may be reported */
};

/* Starts as `{.ctx = ctx, .source = source}`. */
struct edits {
    const void *ctx;
    struct bytes source;
    struct edit *items;
    size_t count;
};

/* Edits are added in the order of the source, and do not overlap. */
void edits_add(struct edits *edits, struct edit edit);

struct bytes edits_apply(const struct edits *edits);

/* "line,column,shift;" for each mark whose column has moved: its place in the result, counted from
 * 1 in UTF-16 units, and how far it moved. The length does not depend on the edits' texts. */
const char *edits_shifts(const struct edits *edits);
