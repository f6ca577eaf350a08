#include "core/change.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/history.h"
#include "core/preview/publish.h"
#include "sql/store.h"

const struct problem *change_begin(struct scope *scope, const char *project, struct change *change)
{
    *change = (struct change){.scope = scope};
    TRY(project_ensure(scope, project, &change->project));
    change->number = change->project.last_change + 1;
    return NULL;
}

static void end_version(struct change *change, const struct file *file)
{
    struct scope *scope = change->scope;

    store_run(scope, Q_file_replace, IN(file->version_id, change->number, scope->now));
    APPEND(scope, change->removed.items, change->removed.count, *file);
}

struct file change_write(struct change *change, const char *path, const struct content *content)
{
    struct scope *scope = change->scope;
    struct file file;

    store_run(scope, Q_content_unstage, IN(content->id));
    if (!file_find(scope, change->project.id, path, &file))
        APPEND(scope, change->created.items, change->created.count, path);
    else if (file.content.id == content->id)
        return file;
    else
        end_version(change, &file);
    file = (struct file){.path = path, .written_at = scope->now, .content = *content};
    store_get(scope, Q_file_insert,
              IN(change->project.id, path, content->id, scope->now, change->number),
              OUT(&file.version_id, &file.version));
    APPEND(scope, change->added.items, change->added.count, file);
    APPEND(scope, change->written.items, change->written.count, path);
    return file;
}

void change_delete(struct change *change, const struct file *file)
{
    struct scope *scope = change->scope;

    store_run(scope, Q_link_delete_of_file, IN(change->project.id, file->path));
    end_version(change, file);
    store_run(scope, Q_file_mark_deleted, IN(change->project.id, file->path));
    APPEND(scope, change->deleted.items, change->deleted.count, file->path);
}

static const struct problem *conflict(const void *ctx, const char *file, const char *inside)
{
    return problem_new(ctx, PROBLEM_CONFLICT, "path_conflict",
                       "\"%s\" cannot be both a file and the folder of \"%s\". Delete or rename "
                       "one of them.",
                       file, inside);
}

/* A project must be a tree that a disk could hold too. */
static const struct problem *check_tree(struct change *change, const char *path)
{
    struct scope *scope = change->scope;
    struct files inside =
        file_list(scope, change->project.id, CONCAT(scope, path, "/"), &(struct page){.limit = 1});
    char *folder = text_copy(scope, path, strlen(path));
    struct file above;

    if (inside.count)
        return conflict(scope, path, inside.items[0].path);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (file_find(scope, change->project.id, folder, &above))
            return conflict(scope, folder, path);
    }
    return NULL;
}

const struct problem *change_finish(struct change *change, const struct json **previews)
{
    struct scope *scope = change->scope;

    for (size_t i = 0; i < change->created.count; i++)
        TRY(check_tree(change, change->created.items[i]));
    if (change->written.count || change->deleted.count)
        store_run(scope, Q_project_set_change, IN(change->project.id, change->number));
    *previews = publish_change(change);
    if (change->deleted.count)
        history_erase_deleted(scope, change->project.id);
    return history_make_room(scope, &change->project);
}
