#include "core/change.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/history.h"
#include "sql/store.h"

static int64_t number_of(const struct change *change)
{
    return change->project.last_change + 1;
}

const struct problem *change_begin(struct scope *scope, const char *project, struct change *change)
{
    *change = (struct change){.scope = scope};
    return project_ensure(scope, project, &change->project);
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
        store_run(scope, Q_file_replace, IN(file.version_id, number_of(change), scope->now));
    file = (struct file){.path = path, .written_at = scope->now, .content = *content};
    store_get(scope, Q_file_insert,
              IN(change->project.id, path, content->id, scope->now, number_of(change)),
              OUT(&file.version_id, &file.version));
    APPEND(scope, change->written.items, change->written.count, path);
    return file;
}

void change_delete(struct change *change, const struct file *file)
{
    struct scope *scope = change->scope;

    store_run(scope, Q_link_delete_of_file, IN(change->project.id, file->path));
    store_run(scope, Q_file_replace, IN(file->version_id, number_of(change), scope->now));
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
        store_run(scope, Q_project_set_change, IN(change->project.id, number_of(change)));
    *previews = json_array(scope);
    if (change->deleted.count)
        history_erase_deleted(scope, change->project.id);
    return history_make_room(scope, &change->project);
}
