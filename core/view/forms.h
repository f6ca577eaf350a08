/* The forms that text is shown in. */
#pragma once

#include "core/files.h"

/* The body of a view, as it is written. */
struct sheet {
    struct scope *scope;
    const struct file *file;
    int64_t part;  /* the one to write */
    int64_t parts; /* how many there are */
    struct buffer html;
};

/* Writes valid UTF-8 to the sheet. A form that cannot show this text says why, and the caller drops
 * what it wrote. */
typedef const struct problem *view_form(struct sheet *sheet, const char *text);

view_form form_source, form_markdown, form_json, form_table;

/* Adds text as HTML, with control characters and those that reorder text made visible. */
void sheet_add_text(struct sheet *sheet, struct bytes text);

/* An <img> that holds the picture itself. As an image, even an SVG runs and loads nothing. */
const char *image_tag(const void *ctx, const char *type, struct bytes image, const char *alt);

#define CANNOT_SHOW(ctx, ...) problem_new(ctx, PROBLEM_UNSUPPORTED, "cannot_show", __VA_ARGS__)
