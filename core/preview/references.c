#include "core/preview/references.h"

#include "core/base/text.h"
#include "core/preview/span.h"

static void found(const struct reference_reader *reader, struct bytes url, enum reference_kind kind)
{
    url = span_trim(url);
    if (url.length)
        reader->read(reader->state, url, kind);
}

bool reference_is_outside(struct bytes url)
{
    return span_starts(url, "//") || (span_take_word(&url, "+-.").length && span_at(url, ":"));
}

/* What follows "url(". In a style attribute, its quotes may be character references. */
static struct bytes take_css_url(struct bytes *css)
{
    span_take_while(css, SPAN_SPACE);
    if (span_at(*css, "\"'"))
        return span_take_quoted(css);
    if (!span_at(*css, "&"))
        return span_take_until(css, ")");
    span_skip_past(css, ";");

    struct bytes url = span_take_until(css, "&)");

    span_take_until(css, ")");
    return url;
}

/* Returns how deep in image-set()'s brackets the text after the sign is. */
static size_t take_css_sign(struct bytes *css, size_t depth)
{
    struct bytes sign = span_take(css, span_at(*css, "\\") ? 2 : 1);

    return depth ? depth + span_at(sign, "(") - span_at(sign, ")") : 0;
}

void references_in_css(struct bytes css, const struct reference_reader *reader)
{
    enum reference_kind kind = REFERENCE_ASSET;
    /* A plain string is a URL after @import, and directly inside image-set(). */
    size_t image_set_depth = 0;

    span_take(&css, utf8_bom_length(css));
    while (css.length) {
        struct bytes word = span_take_word(&css, "@-_");

        if (span_is(word, "url") && span_skip(&css, "(")) {
            found(reader, take_css_url(&css), kind);
            span_skip_past(&css, ")");
            kind = REFERENCE_ASSET;
        } else if (span_is(word, "image-set -webkit-image-set") && span_skip(&css, "(")) {
            image_set_depth = 1;
        } else if (span_is(word, "@namespace")) {
            span_skip_past(&css, ";");
        } else if (word.length) {
            kind = span_is(word, "@import") ? REFERENCE_STYLESHEET : REFERENCE_ASSET;
        } else if (span_skip(&css, "/*")) {
            span_skip_past(&css, "*/");
        } else if (span_at(css, "\"'")) {
            struct bytes string = span_take_quoted(&css);

            if (kind == REFERENCE_STYLESHEET || image_set_depth == 1)
                found(reader, string, kind);
            kind = REFERENCE_ASSET;
        } else {
            image_set_depth = take_css_sign(&css, image_set_depth);
        }
    }
}

static void references_in_srcset(struct bytes rest, const struct reference_reader *reader)
{
    while (rest.length) {
        span_take_while(&rest, SPAN_SPACE ",");

        struct bytes url = span_take_until(&rest, SPAN_SPACE);

        if (url.length && span_end(url)[-1] == ',')
            url.length--;
        else
            span_take_until(&rest, ",");
        found(reader, url, REFERENCE_ASSET);
    }
}

enum script_kind script_kind_of(const struct tag *tag)
{
    if (!span_is(tag->name, "script"))
        return SCRIPT_NONE;

    struct bytes type = tag_attribute(tag, "type");

    if (!type.length || span_is(type, "text/javascript application/javascript text/ecmascript "
                                      "application/ecmascript application/x-javascript"))
        return SCRIPT_CLASSIC;
    if (span_is(type, "module"))
        return SCRIPT_MODULE;
    return span_is(type, "importmap") ? SCRIPT_IMPORT_MAP : SCRIPT_NONE;
}

static bool has_rel(const struct tag *tag, const char *words)
{
    for (struct bytes rel = tag_attribute(tag, "rel"); rel.length;
         span_take_while(&rel, SPAN_SPACE))
        if (span_is(span_take_until(&rel, SPAN_SPACE), words))
            return true;
    return false;
}

/* The names of the tag's attributes that hold one URL, and what those load. */
static const char *url_attributes(const struct tag *tag, enum reference_kind *kind)
{
    enum script_kind script = script_kind_of(tag);

    *kind = REFERENCE_ASSET;
    if (script == SCRIPT_CLASSIC || script == SCRIPT_MODULE) {
        *kind = script == SCRIPT_MODULE ? REFERENCE_MODULE : REFERENCE_SCRIPT;
        return "src";
    }
    if (span_is(tag->name, "link")) {
        if (has_rel(tag, "stylesheet"))
            *kind = REFERENCE_STYLESHEET;
        return has_rel(tag, "stylesheet preload modulepreload prefetch") ? "href" : "";
    }
    if (span_is(tag->name, "img source video audio track input"))
        return "src poster";
    if (span_is(tag->name, "image feImage use"))
        return "href xlink:href";
    return span_is(tag->name, "body table td th") ? "background" : "";
}

void references_in_tag(const struct tag *tag, const struct reference_reader *reader)
{
    enum reference_kind kind;
    const char *names = url_attributes(tag, &kind);
    struct bytes rest = tag->attributes;

    for (struct attribute attribute; markup_next_attribute(&rest, &attribute);) {
        if (span_is(attribute.name, names))
            found(reader, attribute.value, kind);
        else if (span_is(attribute.name, "style"))
            references_in_css(attribute.value, reader);
        else if (span_is(attribute.name, "srcset imagesrcset"))
            references_in_srcset(attribute.value, reader);
    }
    if (span_is(tag->name, "style"))
        references_in_css(tag->text, reader);
}
