/* Makes pages, stylesheets and scripts work in the sandbox. No line moves, and no result depends
 * on a link, so the spool can keep them. */
#pragma once

#include "core/base/scope.h"

struct preparation {
    bool is_port;
    size_t depth;        /* how many folders below the rev's root the file is */
    const char *absence; /* for our page about a missing file: the line to log. Never spooled. */
};

/* For struct rendition, with a struct preparation as the settings. */
typedef struct bytes preparer(struct scope *scope, struct bytes source, const void *settings);
preparer prepare_page, prepare_stylesheet, prepare_script;
const char *preparation_shape(const void *ctx, const struct preparation *preparation);

/* Text with a UTF-16 byte order mark as UTF-8 with one, and any other as it is. */
struct bytes prepare_encoding(const void *ctx, struct bytes source);

/* bundles/NAME.js as one line, which stacks will call saferoom-NAME. */
const char *prepare_bundle(const void *ctx, const char *name);
