/* Files built into the programs, by their path in the source tree: templates, migrations, bundles.
 */
#pragma once

#include "core/base/buffer.h"

struct asset {
    const char *path;
    struct bytes contents; /* followed by a NUL */
};

/* In the order of EMBEDDED in the makefiles; the last has no path. */
extern const struct asset assets[];

/* A short hash of them all: it changes whenever any does. */
extern const char assets_version[];

/* NULL if there is no such asset. */
const struct asset *asset_find(const char *path);

/* Aborts if there is no such asset. */
struct bytes asset_get(const char *path);
