/* A tool's arguments, as models really send them. */
#pragma once

#include "handlers/api/mcp/tools.h"

struct json *arguments_schema(const void *ctx, const struct parameter *parameters);

/* Sets call->arguments. Mends what has only one meaning, such as a number in quotes, and says in
 * the result which names it took for others. `given` may be NULL. */
MUST_USE const struct problem *arguments_read(struct call *call, const struct json *given);

/* Empty, with no data, if it was left out. */
struct bytes argument_bytes(const struct call *call, const char *name);

/* From the project's root, even if it was written as an absolute path, or with backslashes. NULL if
 * it was left out. It is not clean yet. */
const char *argument_path(struct call *call, const char *name);
