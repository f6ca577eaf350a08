/* A message without the details that vary, as far as one message alone shows them. */
#pragma once

#define WILDCARD "<*>"

/* One line, with single spaces. Numbers, ids, addresses, paths, dates, quoted and named values, and
 * lists of them become WILDCARD. Only the start of a long message counts. */
const char *shape_of(const void *ctx, const char *message);
