#include "core/base/assets.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/text.h"

struct bytes asset_get(const char *path)
{
    for (const struct asset *asset = assets; asset->path; asset++)
        if (text_equal(asset->path, path))
            return asset->contents;
    fprintf(stderr, "saferoom: %s is not built in\n", path);
    abort();
}
