/* Fills in a built-in template from the members of a JSON object.
 *
 *     {{name}}                a string, escaped, or an integer
 *     {{&name}}               a string as it is
 *     {{#name}}...{{/name}}   kept if true, or repeated for each object of an array
 *     {{^name}}...{{/name}}   kept if false
 *
 * A line break right after a section's tag is dropped. A name with no value aborts. */
#pragma once

#include "core/base/json.h"

typedef const char *template_escape(const void *ctx, const char *text);

struct bytes template_render(const void *ctx, const char *asset_path, const struct json *values,
                             template_escape *escape);
