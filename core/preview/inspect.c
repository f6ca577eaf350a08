#include "core/preview/inspect.h"

#include <search.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/media.h"
#include "core/paths.h"
#include "core/preview/prepare.h"
#include "core/preview/references.h"
#include "core/preview/revs.h"
#include "core/preview/span.h"

/* web/runtime/advice.js says the same, so that serve can show each line once. */
#define BUILD "Build the project and serve its output folder, such as dist"
#define UNCOMPILED_ADVICE "%s must be compiled before a browser can run it. " BUILD "."
#define BARE_NAME_ADVICE                                                                           \
    "\"%s\" is a package name, which a browser cannot import. " BUILD ", or add an import map."

enum {
    MOST_LINES = 100
};

struct pair {
    const char *key;
    const char *value;
};

struct source {
    struct file file;
    enum reference_kind kind;
};

/* A "place" is a URL's path within the rev: it starts with a slash, and is still encoded. */
struct inspection {
    struct scope *scope;
    const struct rev *rev;
    struct findings findings;
    const char *page_base; /* the place that the page's URLs start from; NULL if outside the rev */
    const char *base;      /* the same for the file being read */
    bool maps_by_code;     /* a script may add an import map */
    void *import_map;      /* tsearch() trees of pairs */
    void *seen;
    struct source *sources;
    size_t source_count;
};

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct pair *)a)->key, ((const struct pair *)b)->key);
}

static const struct pair *tree_find(void *const *tree, const char *key)
{
    void *node = tfind(&(struct pair){.key = key}, tree, by_key);

    return node ? *(const struct pair **)node : NULL;
}

/* False if the key was there already. */
static bool tree_add(const void *ctx, void **tree, const char *key, const char *value)
{
    if (tree_find(tree, key))
        return false;

    struct pair *pair = NEW(ctx, struct pair);

    *pair = (struct pair){key, value};
    must(tsearch(pair, tree, by_key));
    return true;
}

static void leave_pair(void *pair)
{
    (void)pair;
}

/* Where `url` leads from the place `base`, or NULL if that is outside the rev or cannot be told,
 * as with a placeholder or an escape. */
static const char *place_of(const void *ctx, const char *base, struct bytes url)
{
    struct bytes path = span_take_until(&url, "?#"), rest = path;

    span_take_until(&rest, "&\\{<");
    if (!base || !path.length || rest.length || reference_is_outside(path) ||
        path.length > PATH_MAX_LENGTH || strlen(base) > PATH_MAX_LENGTH)
        return NULL;

    struct buffer place = {.ctx = ctx};

    buffer_add(&place, base, span_skip(&path, "/") ? 1 : (size_t)(strrchr(base, '/') - base) + 1);
    while (path.length) {
        struct bytes name = span_take_until(&path, "/");
        size_t slash = span_take(&path, 1).length;

        if (!span_is(name, ". .."))
            buffer_add(&place, name.data, name.length + slash);
        else if (name.length == 2 && place.length > 1)
            place.length =
                (size_t)((char *)memrchr(place.data, '/', place.length - 1) - place.data) + 1;
    }
    return text_copy(ctx, place.data, place.length);
}

static bool add_line(struct inspection *inspection, const char *line)
{
    struct texts *lines = &inspection->findings.lines;

    if (lines->count >= MOST_LINES || texts_contain(*lines, line))
        return false;
    APPEND(inspection->scope, lines->items, lines->count, line);
    return true;
}

static bool is_uncompiled(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot && span_is(bytes_of(dot), ".ts .tsx .jsx .mts .vue .svelte");
}

static void follow(struct inspection *inspection, const char *place, enum reference_kind kind)
{
    struct scope *scope = inspection->scope;
    struct texts *missing = &inspection->findings.missing;
    const char *path = place ? url_decode(scope, bytes_of(place + 1)) : NULL;
    struct source source = {.kind = kind};

    /* No browser asks for an EOT font, so many packages leave them out. */
    if (!path || text_ends_with(place, "/") || text_ends_with(place, ".eot") ||
        inspection->findings.lines.count >= MOST_LINES ||
        !tree_add(scope, &inspection->seen, text_format(scope, "%d%s", kind, path), NULL))
        return;

    const char *absence = rev_find(scope, inspection->rev, path, &source.file);

    if (absence) {
        if (add_line(inspection, absence))
            APPEND(scope, missing->items, missing->count, text_from_bytes(scope, bytes_of(path)));
    } else if (kind != REFERENCE_ASSET && kind != REFERENCE_STYLESHEET && is_uncompiled(path)) {
        add_line(inspection, text_format(scope, UNCOMPILED_ADVICE, source.file.path));
    } else if (kind == REFERENCE_STYLESHEET ||
               (kind == REFERENCE_MODULE &&
                text_equal(media_of_path(path)->type, "text/javascript"))) {
        APPEND(scope, inspection->sources, inspection->source_count, source);
    }
}

static bool is_bare(struct bytes specifier)
{
    return !span_at(specifier, "/") && !span_starts(specifier, "./") &&
           !span_starts(specifier, "../") && !reference_is_outside(specifier);
}

/* A bare name as it is, and a URL as its place. */
static const char *map_key(const void *ctx, const char *base, struct bytes specifier)
{
    return is_bare(specifier) ? text_from_bytes(ctx, specifier) : place_of(ctx, base, specifier);
}

/* The entry for the key itself, or for the longest folder that it is in. */
static const struct pair *find_mapping(const struct inspection *inspection, const char *key)
{
    char *prefix = CONCAT(inspection->scope, key);
    const struct pair *found = tree_find(&inspection->import_map, prefix);

    for (size_t i = strlen(prefix); !found && i-- > 0;) {
        prefix[i + 1] = '\0';
        if (prefix[i] == '/')
            found = tree_find(&inspection->import_map, prefix);
    }
    return found;
}

static void follow_import(struct inspection *inspection, struct bytes specifier)
{
    struct scope *scope = inspection->scope;
    const char *key =
        specifier.length <= PATH_MAX_LENGTH ? map_key(scope, inspection->base, specifier) : NULL;
    const struct pair *mapping = key ? find_mapping(inspection, key) : NULL;

    if (mapping && mapping->value)
        follow(inspection,
               place_of(scope, "/",
                        bytes_of(CONCAT(scope, mapping->value, key + strlen(mapping->key)))),
               REFERENCE_MODULE);
    else if (!mapping && !is_bare(specifier))
        follow(inspection, key, REFERENCE_MODULE);
    else if (!mapping && key && !inspection->maps_by_code)
        add_line(inspection, text_format(scope, BARE_NAME_ADVICE, text_printable(scope, key)));
}

static void read_reference(void *state, struct bytes url, enum reference_kind kind)
{
    struct inspection *inspection = state;

    if (kind == REFERENCE_IMPORT)
        follow_import(inspection, url);
    else
        follow(inspection, place_of(inspection->scope, inspection->base, url), kind);
}

/* What a scope maps depends on who asks, so it counts as covered and is not followed. */
static void add_mappings(struct inspection *inspection, const struct json *map, bool is_scoped)
{
    struct scope *scope = inspection->scope;

    for (size_t i = 0; map && map->type == JSON_OBJECT && i < map->count; i++) {
        const struct json *target = map->members[i].value;
        const char *key = map_key(scope, inspection->page_base, bytes_of(map->members[i].name));
        bool followed = !is_scoped && target->type == JSON_STRING;

        if (key)
            tree_add(scope, &inspection->import_map, key,
                     followed ? place_of(scope, inspection->page_base, target->string) : NULL);
    }
}

static void read_import_map(struct inspection *inspection, struct bytes text)
{
    const struct json *map;

    /* A browser may take what we cannot, such as a repeated name. */
    if (json_parse(inspection->scope, text, &map)) {
        inspection->maps_by_code = true;
        return;
    }

    const struct json *scopes = json_get(map, "scopes");

    for (size_t i = 0; scopes && scopes->type == JSON_OBJECT && i < scopes->count; i++)
        add_mappings(inspection, scopes->members[i].value, true);
    add_mappings(inspection, json_get(map, "imports"), false);
}

static void read_page(struct inspection *inspection, struct bytes page)
{
    struct reference_reader reader = {read_reference, inspection};
    struct markup markup = {.rest = page};
    bool has_base = false;

    for (struct tag tag; markup_next_tag(&markup, &tag);) {
        enum script_kind script = script_kind_of(&tag);

        if (!has_base && span_is(tag.name, "base") && tag_attribute(&tag, "href").length) {
            has_base = true;
            inspection->base = inspection->page_base =
                place_of(inspection->scope, inspection->base, tag_attribute(&tag, "href"));
        }
        references_in_tag(&tag, &reader);
        if (script == SCRIPT_IMPORT_MAP)
            read_import_map(inspection, tag.text);
        else if (script == SCRIPT_MODULE && !tag_attribute(&tag, "src").data)
            references_in_module(tag.text, &reader);
        else if (script == SCRIPT_CLASSIC && span_holds(tag.text, "importmap"))
            inspection->maps_by_code = true;
    }
}

/* Makes the file the base of URLs, and gives its text. */
static struct bytes open_file(struct inspection *inspection, const struct file *file)
{
    struct scope *scope = inspection->scope;
    struct bytes text;

    inspection->base = CONCAT(scope, "/", url_encode_path(scope, file->path));
    return content_read(scope, &file->content, &text) ? bytes_of("")
                                                      : prepare_encoding(scope, text);
}

struct findings rev_inspect(struct scope *scope, const struct rev *rev)
{
    struct inspection inspection = {.scope = scope, .rev = rev};
    struct reference_reader reader = {read_reference, &inspection};
    struct file entry;

    if (!rev_find(scope, rev, rev->entry, &entry) && media_is_html(media_of_path(entry.path))) {
        struct bytes page = open_file(&inspection, &entry);

        inspection.page_base = inspection.base;
        read_page(&inspection, page);
    }
    for (size_t i = 0; i < inspection.source_count; i++) {
        struct source source = inspection.sources[i];

        if (source.kind == REFERENCE_MODULE)
            references_in_module(open_file(&inspection, &source.file), &reader);
        else
            references_in_css(open_file(&inspection, &source.file), &reader);
    }
    tdestroy(inspection.import_map, leave_pair);
    tdestroy(inspection.seen, leave_pair);
    return inspection.findings;
}
