/* How a link's file is sent: as what type, and prepared for whom. Replies and grants both ask here.
 */
#pragma once

#include "core/preview/prepare.h"
#include "core/spool.h"

struct served {
    const char *type;
    bool is_page;
    bool compressible;
    /* Only what a browser is about to run is prepared: the file for this Sec-Fetch-Dest, if it is
     * not NULL. A fetch gets the file as it was written. */
    const char *destination;
    struct rendition prepared;
    struct rendition as_written;
    struct preparation preparation;
};

/* `path` is from the link's root, and `content` must last. The renditions have no encoding. */
const struct served *served_new(const void *ctx, bool is_port, const char *path,
                                const struct content *content);

struct preparation served_preparation(bool is_port, const char *path);

/* About how many bytes the rendition has before it is encoded. */
int64_t served_size(const struct rendition *rendition);
