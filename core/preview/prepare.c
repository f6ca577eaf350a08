#include "core/preview/prepare.h"

#include <stdlib.h>
#include <uniconv.h>

#include "core/base/assets.h"
#include "core/base/escape.h"
#include "core/base/json.h"
#include "core/preview/edits.h"
#include "core/preview/references.h"
#include "core/preview/span.h"

/* Each level lengthens every root-absolute URL, so without a limit a page could grow by its square.
 */
enum {
    MOST_DEPTH = 32
};

struct rewriting {
    struct edits edits;
    size_t depth; /* of the folder that relative URLs start from */
    bool base_is_outside;
    /* Found in the page, for the runtime. */
    const char *base;
    const char *charset;
    struct json *import_maps;
};

const char *preparation_shape(const void *ctx, const struct preparation *preparation)
{
    return text_format(ctx, "%s%zu-%s", preparation->is_port ? "app" : "strict", preparation->depth,
                       assets_version);
}

struct bytes prepare_encoding(const void *ctx, struct bytes source)
{
    bool little = span_starts(source, "\xFF\xFE");
    struct buffer out = {.ctx = ctx};
    size_t length = 0;

    if (!little && !span_starts(source, "\xFE\xFF"))
        return source;

    uint8_t *text = u8_conv_from_encoding(little ? "UTF-16LE" : "UTF-16BE", iconveh_question_mark,
                                          source.data, source.length, NULL, NULL, &length);

    if (!text)
        return source;
    buffer_add(&out, (const char *)text, length);
    free(text);
    return buffer_bytes(&out);
}

static void insert(struct rewriting *rewriting, const char *at, const char *text)
{
    edits_add(&rewriting->edits, (struct edit){.old = {at, 0}, .text = text});
}

static const char *path_to_root(const void *ctx, size_t depth)
{
    struct buffer path = {.ctx = ctx};

    for (size_t i = 0; i < depth; i++)
        buffer_add_text(&path, i ? "/.." : "..");
    return depth ? buffer_text(&path) : ".";
}

/* On a plain server, "/" is the rev's root and "../" stops there. */
static void keep_within_root(void *state, struct bytes url, enum reference_kind kind)
{
    struct rewriting *rewriting = state;
    size_t climbed = 0;

    (void)kind;
    if (rewriting->base_is_outside || rewriting->depth > MOST_DEPTH || reference_is_outside(url))
        return;
    if (span_at(url, "/")) {
        insert(rewriting, url.data, path_to_root(rewriting->edits.ctx, rewriting->depth));
        return;
    }
    span_skip(&url, "./");
    while (climbed < rewriting->depth && span_skip(&url, "../"))
        climbed++;

    const char *excess = url.data;

    while (span_skip(&url, "../"))
        continue;
    if (url.data != excess)
        edits_add(&rewriting->edits,
                  (struct edit){.old = span_between(excess, url.data), .text = "./"});
}

struct bytes prepare_stylesheet(struct scope *scope, struct bytes source, const void *settings)
{
    const struct preparation *preparation = settings;
    struct rewriting rewriting = {{scope, prepare_encoding(scope, source), NULL, 0},
                                  .depth = preparation->depth};

    references_in_css(rewriting.edits.source,
                      &(struct reference_reader){keep_within_root, &rewriting});
    return edits_apply(&rewriting.edits);
}

/* Whether code does such as `location.href = "#x"`, and has no use for the path. The runtime's
 * navigation.js says why that matters. */
static bool assigns_hash(struct bytes code)
{
    for (struct bytes rest = code; rest.length;) {
        span_skip_past(&rest, "location");
        if (span_skip(&rest, ".") && !span_is(span_take_word(&rest, ""), "href assign replace"))
            continue;

        struct bytes sign = span_trim(span_take_while(&rest, SPAN_SPACE "=("));

        if (span_is(sign, "= (") && span_take_while(&rest, "\"'`").length && span_at(rest, "#"))
            return !span_holds(code, "pathname");
    }
    return false;
}

struct bytes prepare_script(struct scope *scope, struct bytes source, const void *settings)
{
    struct edits edits = {.ctx = scope, .source = source};

    (void)settings;
    if (!assigns_hash(source))
        return source;
    edits_add(&edits,
              (struct edit){.old = {span_end(source), 0},
                            .text = "\n;globalThis.dispatchEvent?.(new Event('saferoom-hash'))"});
    return edits_apply(&edits);
}

static void follow_base(struct rewriting *rewriting, struct bytes href)
{
    rewriting->base = text_from_bytes(rewriting->edits.ctx, href);
    /* The runtime's own <base> wins, but a browser's look-ahead may read this one. */
    keep_within_root(rewriting, href, REFERENCE_ASSET);
    rewriting->base_is_outside = reference_is_outside(href);
    if (span_at(href, "/"))
        rewriting->depth = 0;
    for (struct bytes path = span_take_until(&href, "?#"); path.length;) {
        struct bytes name = span_take_until(&path, "/");
        bool is_folder = span_skip(&path, "/");

        if (span_is(name, ".."))
            rewriting->depth -= rewriting->depth > 0;
        else if (is_folder && name.length && !span_is(name, "."))
            rewriting->depth++;
    }
}

/* Of two attributes with one name, the first counts. */
static void override(struct rewriting *rewriting, const struct tag *tag, const char *attribute)
{
    insert(rewriting, span_end(tag->name), attribute);
}

static void note_charset(struct rewriting *rewriting, const struct tag *tag)
{
    struct bytes label = tag_attribute(tag, "charset");

    if (!label.data && span_is(tag_attribute(tag, "http-equiv"), "content-type")) {
        label = tag_attribute(tag, "content");
        span_skip_past(&label, "=");
        span_take_while(&label, SPAN_SPACE "\"'");
    }
    label = span_take_word(&label, "-_:.");
    if (label.length && !rewriting->charset)
        rewriting->charset = text_copy(rewriting->edits.ctx, label.data, label.length);
}

static void rewrite_meta(struct rewriting *rewriting, const struct tag *tag)
{
    /* A policy written for the page's own origin would refuse the runtime's work. */
    if (span_is(tag_attribute(tag, "http-equiv"), "content-security-policy"))
        override(rewriting, tag, " http-equiv=\"\"");
    note_charset(rewriting, tag);
}

static void rewrite_for_port(struct rewriting *rewriting, const struct tag *tag)
{
    if (span_is(tag->name, "base")) {
        if (!rewriting->base && tag_attribute(tag, "href").data)
            follow_base(rewriting, tag_attribute(tag, "href"));
        return;
    }
    /* Firefox takes one import map, so the runtime merges the page's into its own. */
    if (script_kind_of(tag) == SCRIPT_IMPORT_MAP) {
        JSON_PUSH(rewriting->import_maps, text_from_bytes(rewriting->edits.ctx, tag->text));
        override(rewriting, tag, " type=\"merged-importmap\"");
        return;
    }
    /* Without CORS, an opaque origin may not read errors, pixels, sound or rules. */
    if (span_is(tag->name, "img image video audio link") ||
        (span_is(tag->name, "script") && tag_attribute(tag, "src").data))
        override(rewriting, tag, " crossorigin=\"\"");
    /* The hash of a file of the rev is that of its text before it was prepared. */
    if (tag_attribute(tag, "integrity").data &&
        !reference_is_outside(tag_attribute(tag, span_is(tag->name, "link") ? "href" : "src")))
        override(rewriting, tag, " integrity=\"\"");
    references_in_tag(tag, &(struct reference_reader){keep_within_root, rewriting});
}

static void rewrite_tags(struct rewriting *rewriting, struct bytes rest, bool is_port)
{
    struct markup markup = {.rest = rest};

    for (struct tag tag; markup_next_tag(&markup, &tag);) {
        if (span_is(tag.name, "meta"))
            rewrite_meta(rewriting, &tag);
        else if (is_port)
            rewrite_for_port(rewriting, &tag);
        if (span_is(tag.name, "script") && tag.text.length)
            edits_add(&rewriting->edits, (struct edit){{tag.text.data, 0}, "", true});
    }
}

/* A port fetches IndexedDB on first use. One file can fetch nothing, so it gets it at once if it
 * names it, or could hide the name in encoded code. */
static bool carries_indexeddb(struct bytes page, const struct preparation *preparation)
{
    return !preparation->is_port &&
           (span_holds(page, "ndexedDB") || span_holds(page, "IDB") || span_holds(page, "atob") ||
            span_holds(page, "javascript;") || span_holds(page, "DecompressionStream"));
}

const char *prepare_bundle(const void *ctx, const char *name)
{
    struct bytes code = span_trim(asset_get(CONCAT(ctx, "bundles/", name, ".js")));

    return CONCAT(ctx, text_copy(ctx, code.data, code.length), "//# sourceURL=saferoom-", name);
}

static const char *injection(const struct rewriting *rewriting,
                             const struct preparation *preparation, const char *shifts)
{
    const void *ctx = rewriting->edits.ctx;
    struct bytes page = rewriting->edits.source;
    struct json *settings = json_object(ctx);
    struct buffer out = {.ctx = ctx};

    JSON_SET(settings, "isPort", preparation->is_port);
    JSON_SET(settings, "base", rewriting->base);
    JSON_SET(settings, "importMaps", rewriting->import_maps);
    JSON_SET(settings, "assignsHash", assigns_hash(page));
    JSON_SET(settings, "absence", preparation->absence);
    JSON_SET(settings, "shifts", shifts);
    /* Browsers look for the encoding in the first 1,024 bytes. */
    if (rewriting->charset && !utf8_is_valid(page))
        buffer_add_format(&out, "<meta charset=\"%s\">", rewriting->charset);
    buffer_add_format(&out, "<script data-settings=\"%s\">",
                      html_escape(ctx, json_encode(ctx, settings).data));
    buffer_add_text(&out, prepare_bundle(ctx, "runtime"));
    buffer_add_text(&out, "</script>");
    if (carries_indexeddb(page, preparation))
        buffer_add_format(&out, "<script>document.currentScript.remove();%s</script>",
                          prepare_bundle(ctx, "indexeddb"));
    return buffer_text(&out);
}

struct bytes prepare_page(struct scope *scope, struct bytes source, const void *settings)
{
    const struct preparation *preparation = settings;
    struct bytes page = prepare_encoding(scope, source);
    const char *head = markup_head_start(page);
    struct rewriting rewriting = {
        {scope, page, NULL, 0}, .depth = preparation->depth, .import_maps = json_array(scope)};
    struct edits *edits = &rewriting.edits;

    edits_add(edits, (struct edit){{head, 0}, "<script>", true});
    rewrite_tags(&rewriting, span_between(head, span_end(page)), preparation->is_port);
    /* The shifts count the injection that holds them: the first round gets its length right. */
    for (int round = 0; round < 2; round++)
        edits->items[0].text = injection(&rewriting, preparation, edits_shifts(edits));
    return edits_apply(edits);
}
