/* The inert view of a file: one in which nothing of the file can run or call out. */
#pragma once

#include "core/files.h"

struct view_order {
    const char *project;
    const char *path; /* clean */
    int64_t version;  /* 0 for the current one */
    int64_t part;     /* from 1 */
    bool as_source;
};

/* Has a `document`, or else stands for the file's own bytes. */
struct view {
    struct file file;
    /* source, markdown, json, table or svg, with a document; image, audio or video, with a
     * `media_type`; or download */
    const char *kind;
    const char *media_type;
    struct bytes document; /* HTML with no script, link or address in it */
    const char *nonce;     /* of the document's style */
    int64_t parts;         /* long text comes in several */
};

MUST_USE const struct problem *view_make(struct scope *scope, const struct view_order *order,
                                         struct view *view);
