/* Markdown, by cmark-gfm in its safe mode. Raw HTML is shown as text, a link as its words and its
 * address, and an image only if it is a file of the project. */
#include <cmark-gfm-core-extensions.h>
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/base/memory.h"
#include "core/media.h"
#include "core/paths.h"
#include "core/view/forms.h"

enum {
    LARGEST_MARKDOWN = 256 << 10,
    MOST_IMAGE_BYTES = 4 << 20,
    MOST_MEMORY = 64 << 20,
    MOST_CPU_MS = 1000,
    PATIENCE_MS = 250,
    ALLOCATIONS_A_CHECK = 64,
    BYTES_A_CHECK = 64,
};

/* Some short inputs, such as a very wide table, cost cmark-gfm gigabytes or minutes. It allocates
 * from here, and is abandoned once it has had its share. The lock also covers the tables that the
 * library itself keeps between calls. */
static struct {
    pthread_mutex_t lock;
    _Atomic int64_t locked_at; /* 0 while it is free */
    void *ctx;
    size_t bytes;
    size_t allocations;
    int64_t deadline;
    jmp_buf give_up;
} allowance = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int64_t cpu_ms(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static void check_time(void)
{
    if (cpu_ms() > allowance.deadline)
        longjmp(allowance.give_up, 1);
}

static void *allowance_realloc(void *memory, size_t size)
{
    allowance.bytes += size;
    if (allowance.bytes > MOST_MEMORY)
        longjmp(allowance.give_up, 1);
    if (++allowance.allocations % ALLOCATIONS_A_CHECK == 0)
        check_time();
    return must(talloc_realloc_size(allowance.ctx, memory, size ? size : 1));
}

static void *allowance_calloc(size_t count, size_t size)
{
    return memset(allowance_realloc(NULL, count * size), 0, count * size);
}

static void allowance_free(void *memory)
{
    talloc_free(memory);
}

static cmark_mem allowance_memory = {allowance_calloc, allowance_realloc, allowance_free};

static cmark_node *new_node(cmark_node_type type)
{
    return cmark_node_new_with_mem(type, &allowance_memory);
}

/* Puts our own markup in the node's place, around its children. A table's cell takes no custom node
 * directly, so it goes inside an emphasis, which the style undoes. */
static void replace_with_markup(cmark_node *node, const char *before, const char *after)
{
    cmark_node *holder = new_node(CMARK_NODE_EMPH);
    cmark_node *markup = new_node(CMARK_NODE_CUSTOM_INLINE);

    cmark_node_set_on_enter(markup, before);
    cmark_node_set_on_exit(markup, after);
    for (cmark_node *child; (child = cmark_node_first_child(node));)
        if (!cmark_node_append_child(markup, child))
            cmark_node_unlink(child);
    cmark_node_append_child(holder, markup);
    cmark_node_insert_before(node, holder);
}

/* The project's path for an address in the file at `from`. */
static const char *resolve(const void *ctx, const char *from, const char *url)
{
    const char *decoded = url_decode(ctx, (struct bytes){url, strcspn(url, "?#")});
    struct texts path = {0};

    if (!decoded)
        return "";

    struct texts names =
        text_split(ctx, *url == '/' ? decoded : CONCAT(ctx, from, "/../", decoded), "/");

    for (size_t i = 0; i < names.count; i++) {
        if (text_equal(names.items[i], ".."))
            path.count -= path.count > 0;
        else if (!text_equal(names.items[i], "."))
            names.items[path.count++] = names.items[i];
    }
    path.items = names.items;
    return texts_join(ctx, path, "/");
}

/* NULL unless `url` names a picture in the project that there is still room for. */
static const char *own_image(const struct sheet *sheet, const char *url, const char *alt,
                             int64_t *room)
{
    struct scope *scope = sheet->scope;
    const char *path = resolve(allowance.ctx, sheet->file->path, url);
    const char *type = media_of_path(path)->type;
    struct bytes bytes;
    struct file image;

    if (!text_starts_with(type, "image/") || path_clean(allowance.ctx, path, &path) ||
        !file_find(scope, sheet->file->content.project_id, path, &image) ||
        image.content.size > *room || content_read(scope, &image.content, &bytes))
        return NULL;
    *room -= image.content.size;
    return image_tag(allowance.ctx, type, bytes, alt);
}

static void replace_reference(const struct sheet *sheet, cmark_node *node, int64_t *image_room)
{
    const void *ctx = allowance.ctx;
    const char *url = cmark_node_get_url(node);
    const char *words = cmark_node_get_literal(cmark_node_first_child(node));
    bool is_image = cmark_node_get_type(node) == CMARK_NODE_IMAGE;
    const char *image = is_image ? own_image(sheet, url, words ? words : "", image_room) : NULL;
    const char *address = "";

    if (*url && *url != '#' && !text_equal(url, words))
        address =
            CONCAT(ctx, " <small>(", html_escape(ctx, text_shorten(ctx, url, 2000)), ")</small>");
    if (image)
        replace_with_markup(node, CONCAT(ctx, "<span>", image, "<span hidden>"), "</span></span>");
    else
        replace_with_markup(node, is_image ? "<span class=\"image\">" : "<span class=\"link\">",
                            CONCAT(ctx, "</span>", address));
}

static void replace_html(cmark_node *node, cmark_node_type as)
{
    cmark_node *text = new_node(as);

    cmark_node_set_literal(text, cmark_node_get_literal(node));
    cmark_node_insert_before(node, text);
}

static void make_inert(const struct sheet *sheet, cmark_node *document)
{
    cmark_iter *walk = cmark_iter_new(document);
    int64_t image_room = MOST_IMAGE_BYTES;

    for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(walk);
        cmark_node_type type = cmark_node_get_type(node);

        if (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE)
            replace_html(node,
                         type == CMARK_NODE_HTML_BLOCK ? CMARK_NODE_CODE_BLOCK : CMARK_NODE_TEXT);
        else if (event == CMARK_EVENT_EXIT && (type == CMARK_NODE_LINK || type == CMARK_NODE_IMAGE))
            replace_reference(sheet, node, &image_room);
        else
            continue;
        cmark_node_unlink(node);
    }
}

static void render(struct sheet *sheet, const char *text)
{
    cmark_parser *parser = cmark_parser_new_with_mem(CMARK_OPT_DEFAULT, &allowance_memory);

    cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension("table"));
    cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension("strikethrough"));
    /* Blank lines under a deep list cost much time, and allocate nothing. */
    for (size_t length; (length = strnlen(text, BYTES_A_CHECK)); text += length) {
        cmark_parser_feed(parser, text, length);
        check_time();
    }

    cmark_node *document = cmark_parser_finish(parser);

    make_inert(sheet, document);
    buffer_add_text(&sheet->html, cmark_render_html_with_mem(document, CMARK_OPT_DEFAULT, NULL,
                                                             &allowance_memory));
}

static bool render_within_allowance(struct sheet *sheet, const char *text)
{
    allowance.bytes = 0;
    allowance.deadline = cpu_ms() + MOST_CPU_MS;
    if (setjmp(allowance.give_up))
        return false;
    render(sheet, text);
    return true;
}

/* Nobody waits for a rendering that has proved slow, so such files cannot tie up every thread. */
static bool take_turn(void)
{
    int64_t since = allowance.locked_at;
    int64_t until = (since ? since : clock_steady()) + PATIENCE_MS;

    if (pthread_mutex_clocklock(&allowance.lock, CLOCK_MONOTONIC,
                                &(struct timespec){until / SECOND_MS, until % SECOND_MS * 1000000}))
        return false;
    allowance.locked_at = clock_steady();
    return true;
}

const struct problem *form_markdown(struct sheet *sheet, const char *text)
{
    struct scope *scope = sheet->scope;

    if (strlen(text) > LARGEST_MARKDOWN)
        return CANNOT_SHOW(scope, "Markdown is rendered up to %s.",
                           text_of_size(scope, LARGEST_MARKDOWN));
    if (!take_turn())
        return CANNOT_SHOW(scope, "The server is busy with other Markdown. Reload in a moment.");
    cmark_gfm_core_extensions_ensure_registered();
    allowance.ctx = must(talloc_new(scope));

    bool rendered = render_within_allowance(sheet, text);

    TALLOC_FREE(allowance.ctx);
    allowance.locked_at = 0;
    pthread_mutex_unlock(&allowance.lock);
    return rendered ? NULL : CANNOT_SHOW(scope, "This Markdown takes too much work to render.");
}
