#include "core/preview/serve.h"

#include <string.h>
#include <strings.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/media.h"
#include "core/paths.h"
#include "core/preview/ports.h"
#include "core/preview/publish.h"
#include "core/preview/rev_limits.h"
#include "sql/store.h"

enum {
    MAX_INCLUDES = 32,
    PAGES_NAMED = 5
};

/* People write a folder from the project's root with or without a slash in front. */
static const char *unrooted(const char *path)
{
    return path ? path + (*path == '/') : NULL;
}

static const struct problem *read_include(struct scope *scope, struct texts names, struct rev *rev)
{
    struct texts clean = {0};

    if (names.count > MAX_INCLUDES)
        return problem_new(scope, PROBLEM_INVALID, "invalid_field",
                           "\"include\" takes up to %d folders.", MAX_INCLUDES);
    for (size_t i = 0; i < names.count; i++) {
        const char *prefix;

        TRY(problem_at(scope, "include",
                       path_clean_folder(scope, unrooted(names.items[i]), &prefix)));
        if (*prefix)
            APPEND(scope, clean.items, clean.count, text_copy(scope, prefix, strlen(prefix) - 1));
    }
    rev->include = texts_join(scope, clean, "\n");
    return NULL;
}

/* Names a few of the project's pages, so that the caller can put its order right. */
static const struct problem *no_entry(struct scope *scope, const struct rev *rev, const char *cause)
{
    struct files files = file_list(scope, rev->project_id, "", NULL);
    struct texts pages = {0};

    for (size_t i = 0; i < files.count && pages.count < PAGES_NAMED; i++) {
        const char *path = files.items[i].path;

        if (media_is_html(media_of_path(path)) && !strstr(path, "node_modules/"))
            APPEND(scope, pages.items, pages.count, path);
    }
    return problem_new(scope, PROBLEM_NOT_FOUND, "entry_not_found", "%s %s", cause,
                       pages.count
                           ? CONCAT(scope, "Set \"dir\" and \"entry\" to one of the pages: ",
                                    texts_join(scope, pages, ", "), ".")
                           : "The project has no HTML file yet. Write one.");
}

static const struct problem *choose_entry(struct scope *scope, struct rev *rev)
{
    struct file file;
    size_t pages = 0;

    rev->entry = "index.html";
    if (!rev_find(scope, rev, rev->entry, &file))
        return NULL;

    struct files files = rev_files(scope, rev);

    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i].path;

        if (strchr(path, '/') || !media_is_html(media_of_path(path)))
            continue;
        rev->entry = path;
        pages++;
        if (strncasecmp(path, "index.", strlen("index.")) == 0)
            return NULL;
    }
    if (pages == 1)
        return NULL;
    return no_entry(scope, rev,
                    text_format(scope, "There is no %sindex.html to serve.", rev->prefix));
}

static const struct problem *read_entry(struct scope *scope, const char *entry, struct rev *rev)
{
    struct file file;

    if (!entry || !*entry)
        return choose_entry(scope, rev);
    TRY(problem_at(scope, "entry", path_clean(scope, unrooted(entry), &rev->entry)));

    const char *absence = rev_find(scope, rev, rev->entry, &file);

    if (absence)
        return no_entry(
            scope, rev,
            CONCAT(scope, "The entry, which is a path from \"dir\", gives: ", absence, "."));
    return NULL;
}

static const struct problem *read_folder(struct scope *scope, const char *dir, struct rev *rev)
{
    struct file file;

    TRY(problem_at(scope, "dir", path_clean_folder(scope, unrooted(dir), &rev->prefix)));
    if (!*rev->prefix)
        return NULL;

    const char *path = text_copy(scope, rev->prefix, strlen(rev->prefix) - 1);
    const char *name = path_base_name(path);

    if (!file_find(scope, rev->project_id, path, &file))
        return NULL;
    return problem_new(scope, PROBLEM_INVALID, "not_a_folder",
                       "%s is a file. Serve it with dir \"%.*s\" and entry \"%s\".", path,
                       name == path ? 1 : (int)(name - path - 1), name == path ? "." : path, name);
}

static const struct problem *check_port_count(struct scope *scope, const struct rev *rev)
{
    struct ports ports = port_list(scope, rev->project_id);

    for (size_t i = 0; i < ports.count; i++)
        if (ports.items[i].number == rev->port)
            return NULL;
    if ((int64_t)ports.count < scope->config->project_ports)
        return NULL;
    return problem_new(scope, PROBLEM_TOO_LARGE, "too_many_ports",
                       "The project already serves %zu ports. Stop or reuse one, or raise "
                       "limits.project_ports.",
                       ports.count);
}

static const struct problem *serve(struct scope *scope, const struct serve_order *order)
{
    struct project project;

    TRY(project_get(scope, order->project, &project));

    struct rev rev = {.project_id = project.id,
                      .port = order->port,
                      .change = project.last_change,
                      .created_at = scope->now,
                      .publish_at = scope->now};

    TRY(check_port_count(scope, &rev));
    TRY(read_folder(scope, order->dir, &rev));
    TRY(read_include(scope, order->include, &rev));
    TRY(read_entry(scope, order->entry, &rev));
    TRY(rev_weigh(scope, &rev));
    /* The new rev holds all that a pending one would have shown. */
    store_run(scope, Q_port_drop_pending, IN(project.id, rev.port));
    rev_save(scope, &rev);
    store_run(scope, Q_port_set_error, IN(project.id, rev.port, (const char *)NULL));
    publish_now(scope, project.id, rev.port, rev.number);
    return NULL;
}

const struct problem *serve_folder(struct scope *scope, const struct serve_order *order)
{
    TRY(field_check_range(scope, "port", order->port, 1, LAST_PORT));
    TRY(store_begin(scope));
    return store_end(scope, serve(scope, order));
}
