/* The URLs that markup, CSS and modules make a browser load, in the order in which they stand. */
#pragma once

#include "core/preview/markup.h"

enum reference_kind {
    REFERENCE_ASSET,
    REFERENCE_STYLESHEET,
    REFERENCE_SCRIPT,
    REFERENCE_MODULE,
    REFERENCE_IMPORT, /* a module specifier, which need not be a URL */
};

/* `url` points into the source, and is never empty. */
struct reference_reader {
    void (*read)(void *state, struct bytes url, enum reference_kind kind);
    void *state;
};

/* Those in the attributes, and in the text of a style element. */
void references_in_tag(const struct tag *tag, const struct reference_reader *reader);

void references_in_css(struct bytes css, const struct reference_reader *reader);

/* Static imports and re-exports. */
void references_in_module(struct bytes code, const struct reference_reader *reader);

enum script_kind {
    SCRIPT_NONE, /* another tag, or a block of data */
    SCRIPT_CLASSIC,
    SCRIPT_MODULE,
    SCRIPT_IMPORT_MAP,
};

enum script_kind script_kind_of(const struct tag *tag);

/* Whether a URL has a scheme or a host of its own. */
bool reference_is_outside(struct bytes url);
