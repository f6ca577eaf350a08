/* Regular expressions over bytes, compiled when first used and shared by all threads. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

/* Declared as `static struct pattern name = {.source = "..."}`. */
struct pattern {
    const char *source;
    void *_Atomic code;
};

/* `found` may be NULL. */
bool pattern_find(struct pattern *pattern, struct bytes text, struct bytes *found);

/* Gives the text to put in the place of `found`, or NULL to leave it. */
typedef const char *pattern_rewriter(const void *ctx, struct bytes found, const void *state);

/* These replace each match that is not empty. They return `text` itself if there was none, and NULL
 * if `text` is NULL or matching met one of PCRE2's limits. */
const char *pattern_rewrite(const void *ctx, struct pattern *pattern, const char *text,
                            pattern_rewriter *rewrite, const void *state);
const char *pattern_replace(const void *ctx, struct pattern *pattern, const char *text,
                            const char *replacement);
