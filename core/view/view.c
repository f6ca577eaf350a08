#include "core/view/view.h"

#include <string.h>
#include <strings.h>

#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/memory.h"
#include "core/base/template.h"
#include "core/media.h"
#include "core/paths.h"
#include "core/view/forms.h"

enum {
    NONCE_BYTES = 16,
    LARGEST_SVG = 8 << 20,
};

static const struct form {
    const char *extension;
    const char *kind;
    view_form *write;
} forms[] = {
    {".md", "markdown", form_markdown}, {".markdown", "markdown", form_markdown},
    {".json", "json", form_json},       {".geojson", "json", form_json},
    {".csv", "table", form_table},      {".tsv", "table", form_table},
};

static const struct form *form_of(const char *path)
{
    const char *extension = strrchr(path_base_name(path), '.');

    for (size_t i = 0; extension && i < COUNT(forms); i++)
        if (strcasecmp(forms[i].extension, extension) == 0)
            return &forms[i];
    return NULL;
}

const char *image_tag(const void *ctx, const char *type, struct bytes image, const char *alt)
{
    return CONCAT(ctx, "<img alt=\"", html_escape(ctx, alt), "\" src=\"data:", type, ";base64,",
                  base64_encode(ctx, image), "\">");
}

/* Returns a note for the reader, or "". */
static const char *write_text(struct sheet *sheet, const struct form *form, struct bytes bytes,
                              struct view *view)
{
    size_t mark = utf8_bom_length(bytes);
    const char *text =
        text_from_bytes(sheet->scope, (struct bytes){bytes.data + mark, bytes.length - mark});
    const struct problem *unfit = form && *text ? form->write(sheet, text) : NULL;

    view->kind = form && !unfit ? form->kind : "source";
    if (!form || unfit) {
        sheet->html = (struct buffer){.ctx = sheet->scope};
        form_source(sheet, text);
    }
    if (unfit)
        return CONCAT(sheet->scope, "Shown as source. ", unfit->detail);
    if (!view->file.content.is_utf8)
        return "This file is not UTF-8, so some characters show as \uFFFD. Save it as UTF-8 to see "
               "them.";
    return *text ? "" : "This file is empty.";
}

static const struct problem *write_document(struct scope *scope, const struct view_order *order,
                                            struct bytes bytes, struct view *view)
{
    struct sheet sheet = {scope, &view->file, order->part, 1, {.ctx = scope}};
    const struct media *media = media_of_path(order->path);
    struct json *values = json_object(scope);
    const char *note = "";

    if (text_equal(media->extension, "svg") && !order->as_source && bytes.length <= LARGEST_SVG) {
        view->kind = "svg";
        buffer_add_text(&sheet.html, image_tag(scope, media->type, bytes, order->path));
    } else {
        note = write_text(&sheet, order->as_source ? NULL : form_of(order->path), bytes, view);
    }
    if (order->part > sheet.parts)
        return problem_new(scope, PROBLEM_NOT_FOUND, "part_not_found",
                           "The last part of this view is %d.", (int)sheet.parts);
    view->parts = sheet.parts;
    view->nonce = hex_encode(scope, random_bytes(scope, NONCE_BYTES));
    JSON_SET(values, "path", order->path);
    JSON_SET(values, "nonce", view->nonce);
    JSON_SET(values, "kind", view->kind);
    JSON_SET(values, "note", note);
    JSON_SET(values, "body", buffer_bytes(&sheet.html));
    view->document = template_render(scope, "web/view/view.html", values, html_escape);
    return NULL;
}

/* A browser hands these to a decoder, and never makes a document of them. */
static const char *kind_of_media(const struct media *media)
{
    static const char *const kinds[] = {"image", "audio", "video"};

    for (size_t i = 0; !media->is_text && i < COUNT(kinds); i++)
        if (text_starts_with(media->type, kinds[i]))
            return kinds[i];
    return NULL;
}

const struct problem *view_make(struct scope *scope, const struct view_order *order,
                                struct view *view)
{
    const struct media *media = media_of_path(order->path);
    const struct content *content = &view->file.content;
    struct project project;
    struct bytes bytes;

    *view = (struct view){.kind = kind_of_media(media)};
    TRY(project_get(scope, order->project, &project));
    TRY(file_get(scope, &project, order->path, order->version, &view->file));
    if (view->kind) {
        view->media_type = media->type;
        return NULL;
    }
    view->kind = "download";
    if (!media->is_text && (*media->extension || !content->is_utf8))
        return NULL;
    TRY(content_read(scope, content, &bytes));
    if (memchr(bytes.data, 0, bytes.length) && !(media->is_text && content->is_utf8))
        return NULL;
    return write_document(scope, order, bytes, view);
}
