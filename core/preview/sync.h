/* A rev for a device that holds files itself: the list of them, and their content by hash. */
#pragma once

#include "core/preview/revs.h"

struct json *sync_manifest(struct scope *scope, const struct rev *rev);

/* The manifest as it differs from that of the rev whose reply had `since` as its `next`, with the
 * new text if there is little. If `since` is NULL or that rev is gone, the whole, as a `reset`. */
MUST_USE const struct problem *sync_changes(struct scope *scope, const struct rev *rev,
                                            const char *since, struct json **changes);

struct sync_part {
    const char *sha256;
    int64_t offset;
    int64_t length; /* -1 for the rest */
};

/* The parts, one after another. Only content that the rev serves can be had. */
MUST_USE const struct problem *sync_content(struct scope *scope, const struct rev *rev,
                                            const struct sync_part *parts, size_t count,
                                            struct bytes *content);
