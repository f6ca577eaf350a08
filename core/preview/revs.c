#include "core/preview/revs.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/history.h"
#include "core/paths.h"
#include "core/preview/secrets.h"
#include "sql/store.h"

#define NOT_IN_PROJECT " (referenced but not in the project)"
#define SKIPPED " (skipped: "

static const char *skipped_folders[] = {"node_modules", "dist", "build",
                                        "target",       "venv", "__pycache__"};

bool rev_load(struct scope *scope, int64_t project_id, int64_t port, int64_t number,
              struct rev *rev)
{
    return store_get(scope, Q_rev_by_number, IN(project_id, port, number), REV_COLUMNS(rev));
}

void rev_save(struct scope *scope, struct rev *rev)
{
    if (!rev->number)
        store_get(scope, Q_rev_take_number, IN(rev->project_id, rev->port), OUT(&rev->number));
    store_run(scope, Q_rev_save,
              IN(rev->project_id, rev->port, rev->number, rev->change, rev->prefix, rev->entry,
                 rev->include, rev->files, rev->bytes, rev->created_at, rev->publish_at,
                 rev->pending));
}

void rev_forget_spare(struct scope *scope, int64_t project_id)
{
    if (store_run(scope, Q_rev_delete_spare, IN(project_id)))
        history_erase_deleted(scope, project_id);
}

/* An included name covers every folder of that name, and an included path all that is under it. */
static bool is_included(const void *ctx, const struct rev *rev, const char *folder,
                        const char *path)
{
    struct texts included = text_split(ctx, rev->include, "\n");

    for (size_t i = 0; i < included.count; i++) {
        const char *name = included.items[i];

        if (text_equal(name, folder) ||
            (strchr(name, '/') && text_starts_with(path, CONCAT(ctx, name, "/"))))
            return true;
    }
    return false;
}

/* The name of the first folder on the way to `path` that the rev skips, or NULL. */
static const char *skipped_folder(const void *ctx, const struct rev *rev, const char *path)
{
    struct texts skipped = {skipped_folders, COUNT(skipped_folders)};

    for (const char *name = path, *slash; (slash = strchr(name, '/')); name = slash + 1) {
        const char *folder = text_copy(ctx, name, (size_t)(slash - name));

        if ((*folder == '.' || texts_contain(skipped, folder)) &&
            !is_included(ctx, rev, folder, path))
            return folder;
    }
    return NULL;
}

bool rev_serves(const void *ctx, const struct rev *rev, const struct file *file)
{
    return text_starts_with(file->path, rev->prefix) &&
           !skipped_folder(ctx, rev, file->path + strlen(rev->prefix)) && !secrets_include(file);
}

static bool find_as_of(struct scope *scope, const struct rev *rev, const char *project_path,
                       struct file *file)
{
    return store_get(scope, Q_rev_file, IN(rev->project_id, project_path, rev->change),
                     FILE_COLUMNS(file));
}

const char *rev_find(struct scope *scope, const struct rev *rev, const char *path,
                     struct file *file)
{
    const char *clean;

    if (path_clean(scope, path, &clean))
        return CONCAT(scope, "404 ", text_excerpt(scope, path), NOT_IN_PROJECT);
    if (!find_as_of(scope, rev, CONCAT(scope, rev->prefix, clean), file) &&
        !(rev->port == SNIPPET_PORT && find_as_of(scope, rev, clean, file)))
        return CONCAT(scope, "404 ", clean, NOT_IN_PROJECT);
    file->path = clean;
    if (secrets_include(file))
        return CONCAT(scope, "404 ", clean,
                      SKIPPED "private keys and .env files are never served)");

    const char *folder = skipped_folder(scope, rev, clean);

    return folder ? CONCAT(scope, "404 ", clean, SKIPPED "serve with include: [\"", folder,
                           "\"] to have that folder)")
                  : NULL;
}

const char *rev_absent_path(const void *ctx, const char *line)
{
    static const char status[] = "404 ";
    const char *end = strstr(line, NOT_IN_PROJECT);

    if (!end)
        end = strstr(line, SKIPPED);
    if (!text_starts_with(line, status) || !end || end < line + strlen(status))
        return NULL;
    return text_copy(ctx, line + strlen(status), (size_t)(end - line) - strlen(status));
}

struct files rev_files_among(struct scope *scope, const struct rev *rev, struct rows *rows)
{
    struct files served = {0};
    struct file file;

    while (rows_next(rows, FILE_COLUMNS(&file))) {
        if (rev_serves(scope, rev, &file)) {
            file.path += strlen(rev->prefix);
            APPEND(scope, served.items, served.count, file);
        }
    }
    return served;
}

struct files rev_files(struct scope *scope, const struct rev *rev)
{
    const char *end = path_prefix_end(scope, rev->prefix);

    return rev_files_among(
        scope, rev,
        store_rows(scope, Q_rev_files, IN(rev->project_id, rev->prefix, end, rev->change)));
}
