#include "core/preview/markup.h"

#include <ctype.h>
#include <strings.h>

#include "core/base/text.h"
#include "core/preview/span.h"

#define NAME_END SPAN_SPACE "/>"
#define HOLDS_ONLY_TEXT "script style title textarea xmp iframe noembed noframes noscript"

static bool at_letter(struct bytes rest, size_t offset)
{
    return rest.length > offset && isalpha((unsigned char)rest.data[offset]);
}

static void skip_comment(struct bytes *rest)
{
    if (span_skip(rest, ">") || span_skip(rest, "->"))
        return;
    while (rest->length && !span_skip(rest, "-->") && !span_skip(rest, "--!>"))
        span_take(rest, 1);
}

/* A comment, a doctype, or what the tokenizer takes for a comment, such as <?xml ?>. */
static bool skip_declaration(struct bytes *rest)
{
    if (span_skip(rest, "<!--"))
        skip_comment(rest);
    else if (span_starts(*rest, "<!") || span_starts(*rest, "<?") ||
             (span_starts(*rest, "</") && !at_letter(*rest, 2)))
        span_skip_past(rest, ">");
    else
        return false;
    return true;
}

static struct bytes take_value(struct bytes *rest)
{
    span_take_while(rest, SPAN_SPACE);
    if (!span_at(*rest, "\"'"))
        return span_take_until(rest, SPAN_SPACE ">");

    const char quote[] = {*span_take(rest, 1).data, '\0'};
    struct bytes value = span_take_until(rest, quote);

    span_take(rest, 1);
    return value;
}

bool markup_next_attribute(struct bytes *rest, struct attribute *attribute)
{
    span_take_while(rest, SPAN_SPACE "/");
    if (!rest->length || span_at(*rest, ">"))
        return false;
    /* Even an equals sign can start a name. */
    attribute->name = span_take(rest, 1);
    attribute->name.length += span_take_until(rest, NAME_END "=").length;
    span_take_while(rest, SPAN_SPACE);
    attribute->value = span_skip(rest, "=") ? take_value(rest) : span_take(rest, 0);
    return true;
}

/* A start or end tag. False if the page ends inside it. */
static bool take_tag(struct bytes *rest, struct tag *tag)
{
    const char *start = span_take(rest, span_starts(*rest, "</") ? 2 : 1).data;
    struct attribute attribute;

    *tag = (struct tag){.name = span_take_until(rest, NAME_END)};
    while (markup_next_attribute(rest, &attribute))
        continue;
    tag->attributes = span_between(span_end(tag->name), rest->data);
    if (!span_skip(rest, ">"))
        return false;
    tag->whole = span_between(start, rest->data);
    tag->text = span_take(rest, 0);
    return true;
}

static bool at_tag(struct bytes rest, const char *opener, struct bytes name)
{
    if (!span_skip(&rest, opener) || rest.length <= name.length)
        return false;
    return strncasecmp(span_take(&rest, name.length).data, name.data, name.length) == 0 &&
           span_at(rest, NAME_END);
}

/* In a script, <!-- and then <script> make the next </script> part of the text. */
static struct bytes take_text(struct bytes *rest, struct bytes name)
{
    const char *start = rest->data;
    bool is_script = span_is(name, "script"), escaped = false, nested = false;

    for (span_take_until(rest, "<-"); rest->length; span_take_until(rest, "<-")) {
        if (at_tag(*rest, "</", name)) {
            if (!nested)
                break;
            nested = false;
        } else if (is_script && span_starts(*rest, "<!--")) {
            escaped = true;
        } else if (span_starts(*rest, "-->")) {
            escaped = nested = false;
        } else if (escaped && at_tag(*rest, "<", name)) {
            nested = true;
        }
        span_take(rest, 1);
    }
    return span_between(start, rest->data);
}

static void take_content(struct markup *markup, struct tag *tag)
{
    bool is_svg = span_is(tag->name, "svg");

    /* Only in SVG can a tag close itself. */
    if ((is_svg || markup->open_svgs) && span_end(tag->whole)[-2] == '/')
        return;
    if (is_svg)
        markup->open_svgs++;
    else if (span_is(tag->name, HOLDS_ONLY_TEXT))
        tag->text = take_text(&markup->rest, tag->name);
    else if (span_is(tag->name, "plaintext"))
        tag->text = span_take(&markup->rest, markup->rest.length);
}

bool markup_next_tag(struct markup *markup, struct tag *tag)
{
    struct bytes *rest = &markup->rest;

    for (span_take_until(rest, "<"); rest->length; span_take_until(rest, "<")) {
        bool closes = span_starts(*rest, "</");

        if (skip_declaration(rest))
            continue;
        if (!closes && !at_letter(*rest, 1)) {
            span_take(rest, 1);
        } else if (!take_tag(rest, tag)) {
            break;
        } else if (!closes) {
            take_content(markup, tag);
            return true;
        } else if (markup->open_svgs && span_is(tag->name, "svg")) {
            markup->open_svgs--;
        }
    }
    return false;
}

struct bytes tag_attribute(const struct tag *tag, const char *name)
{
    struct bytes rest = tag->attributes;

    for (struct attribute attribute; markup_next_attribute(&rest, &attribute);)
        if (span_is(attribute.name, name))
            return span_trim(attribute.value);
    return (struct bytes){0};
}

const char *markup_head_start(struct bytes page)
{
    struct tag tag;

    span_take(&page, utf8_bom_length(page));
    for (const char *place = page.data;;) {
        span_take_while(&page, SPAN_SPACE);
        if (skip_declaration(&page)) {
            /* One that the page ends in may be unclosed, and would swallow the script. */
            place = page.length ? page.data : place;
        } else if (at_tag(page, "<", bytes_of("html")) && take_tag(&page, &tag)) {
            place = page.data;
        } else {
            return at_tag(page, "<", bytes_of("head")) && take_tag(&page, &tag) ? page.data : place;
        }
    }
}
