/* Following a link: what the preview site may send for an address. It only reads the store. */
#pragma once

#include "core/preview/revs.h"
#include "core/preview/token.h"

struct visit {
    const char *token;
    struct claims claims;
    const char *path; /* of the file found, from the link's root */
    struct content content;
    bool is_port;
    struct rev rev; /* for a port */
    /* In these three cases there is no content. */
    bool blank;  /* run_js's empty page */
    bool folder; /* the path names a folder that has an index.html, and lacks its slash */
    const char
        *absence; /* the link is good and the file is not served: the console line for that */
};

/* Fails with `link_expired` for every link that does not work, whatever the reason. */
MUST_USE const struct problem *visit_open(struct scope *scope, const char *token, const char *path,
                                          struct visit *visit);

const struct problem *visit_refusal(const void *ctx);
