/* What kind of file a name stands for. */
#pragma once

#include <stdbool.h>

struct media {
    const char *extension;
    const char *type;
    bool is_text; /* takes a charset */
    bool compressible;
};

/* By the extension, in any letter case. Never NULL: the unknown is application/octet-stream. */
const struct media *media_of_path(const char *path);

bool media_is_html(const struct media *media);
