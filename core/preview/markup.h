/* Finds the start tags of an HTML page in one pass, as the standard's tokenizer would. Every result
 * points into the page, with character references left as they were written. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

/* Starts as `{.rest = page}`. */
struct markup {
    struct bytes rest;
    size_t open_svgs;
};

struct tag {
    struct bytes whole; /* from < to > */
    struct bytes name;
    struct bytes attributes;
    struct bytes text; /* the content of a script, a style or the like; else empty */
};

struct attribute {
    struct bytes name;
    struct bytes value;
};

bool markup_next_tag(struct markup *markup, struct tag *tag);

/* Takes the first attribute off a copy of a tag's `attributes`. */
bool markup_next_attribute(struct bytes *rest, struct attribute *attribute);

/* The value of the first attribute with this name, trimmed. Its `data` is NULL if there is none. */
struct bytes tag_attribute(const struct tag *tag, const char *name);

/* The last place at which a script comes before all content and leaves the document as it was:
 * after any BOM, comments, doctype, <html> and <head>. */
const char *markup_head_start(struct bytes page);
