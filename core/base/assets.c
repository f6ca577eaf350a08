#include "core/base/assets.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/text.h"

const struct asset *asset_find(const char *path)
{
    for (const struct asset *asset = assets; asset->path; asset++)
        if (text_equal(asset->path, path))
            return asset;
    return NULL;
}

struct bytes asset_get(const char *path)
{
    const struct asset *asset = asset_find(path);

    if (asset)
        return asset->contents;
    fprintf(stderr, "saferoom: %s is not built in\n", path);
    abort();
}
