/* One jailed browser with one tab, driven by the DevTools protocol over its pipe. A problem's
 * detail is a sentence for the agent. */
#pragma once

#include "core/base/json.h"

struct devtools;

/* talloc_free() of the result closes the browser. */
MUST_USE const struct problem *devtools_open(const void *ctx, int launcher,
                                             struct devtools **devtools);

/* Calls a method on the tab. `result` may be NULL. */
MUST_USE const struct problem *devtools_call(const void *ctx, struct devtools *devtools,
                                             const char *method, const struct json *params,
                                             const struct json **result);

/* Evaluates a script in the tab's top page, awaits it, and gives its value, if `value` is set. */
MUST_USE const struct problem *devtools_evaluate(const void *ctx, struct devtools *devtools,
                                                 const char *script, const struct json **value);

/* A problem if the browser has gone. */
MUST_USE const struct problem *devtools_check(const void *ctx, struct devtools *devtools);
