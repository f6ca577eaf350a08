/* The views of a file as source, a table, JSON and Markdown. */
#include "core/preview/markup.h"
#include "core/preview/span.h"
#include "core/view/forms.h"
#include "tests/fuzz/fuzz.h"

#define OUR_TAGS                                                                                   \
    "div mark p table thead tbody tr th td h1 h2 h3 h4 h5 h6 blockquote ul ol li pre code em "     \
    "strong del hr br span small"

enum {
    LONGEST_MARKDOWN = 4096
};

/* No tag or attribute that could run, load or lead anywhere. */
static struct bytes render_inert(struct scope *scope, view_form *form, const char *text)
{
    struct sheet sheet = {scope, &(struct file){.path = "docs/a.md"}, 1, 1, {.ctx = scope}};
    struct attribute attribute;
    struct tag tag;

    if (form(&sheet, text))
        return (struct bytes){0};

    struct markup markup = {.rest = buffer_bytes(&sheet.html)};

    HOLDS(utf8_is_valid(markup.rest) && strlen(markup.rest.data) == markup.rest.length);
    HOLDS(!span_holds(markup.rest, "<!") && !span_holds(markup.rest, "<?"));
    while (markup_next_tag(&markup, &tag)) {
        HOLDS(span_is(tag.name, OUR_TAGS));
        while (markup_next_attribute(&tag.attributes, &attribute))
            HOLDS(span_is(attribute.name, "class data-line align start"));
    }
    return sheet.parts == 1 ? buffer_bytes(&sheet.html) : (struct bytes){0};
}

/* Any text, put in quotes as a cell of CSV, is shown as it would be on its own. */
static void check_cell(struct scope *scope, const char *text)
{
    struct buffer csv = {.ctx = scope};
    struct sheet wanted = {.scope = scope, .html.ctx = scope};

    buffer_add_text(&csv, "sep=,\na,b\n1,\"");
    for (const char *at = text; *at; at++)
        buffer_add(&csv, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    buffer_add_text(&csv, "\"\n");
    buffer_add_text(&wanted.html, "<td>1<td>");
    sheet_add_text(&wanted, bytes_of(text));
    buffer_add_text(&wanted.html, "</table>");
    HOLDS(text_ends_with(render_inert(scope, form_table, csv.data).data, wanted.html.data));
}

/* Indented JSON means what it did. `html` is for text with nothing to escape. */
static void check_indented(const void *ctx, const char *text, struct bytes html)
{
    struct buffer shown = {.ctx = ctx};
    const struct json *before, *after;

    while (html.length) {
        span_skip_past(&html, ">");

        struct bytes line = span_take_until(&html, "<");

        buffer_add(&shown, line.data, line.length);
    }
    HOLDS(!json_parse_lenient(ctx, bytes_of(text), &before));
    HOLDS(!json_parse_lenient(ctx, buffer_bytes(&shown), &after) && same_json(ctx, before, after));
}

void fuzz_views(struct scope *scope, struct bytes input)
{
    view_form *const forms[] = {form_source, form_table, form_json, form_markdown};
    view_form *form = forms[take_choice(&input, COUNT(forms))];

    /* cmark-gfm takes quadratic time on a wide table, so it has an allowance instead. */
    if (form == form_markdown && input.length > LONGEST_MARKDOWN)
        input.length = LONGEST_MARKDOWN;

    const char *text = text_from_bytes(scope, input);
    struct bytes html = render_inert(scope, form, text);

    if (form == form_table)
        check_cell(scope, text);
    if (form == form_json && html.data && !span_holds(html, "&") && !span_holds(html, "<mark"))
        check_indented(scope, text, html);
}
