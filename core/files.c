#include "core/files.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/paths.h"
#include "sql/store.h"

bool file_find(struct scope *scope, int64_t project_id, const char *path, struct file *file)
{
    return store_get(scope, Q_file_current, IN(project_id, path), FILE_COLUMNS(file));
}

const struct problem *file_get(struct scope *scope, const struct project *project, const char *path,
                               int64_t version, struct file *file)
{
    if (!file_find(scope, project->id, path, file))
        return problem_new(scope, PROBLEM_NOT_FOUND, "file_not_found",
                           "There is no file \"%s\" in \"%s\". List the files to see their paths.",
                           path, project->name);
    if (version &&
        !store_get(scope, Q_file_version, IN(project->id, path, version), FILE_COLUMNS(file)))
        return problem_new(scope, PROBLEM_NOT_FOUND, "version_not_found",
                           "Version %" PRId64 " of \"%s\" never was, or gave way to newer content. "
                           "The current version is %" PRId64 ".",
                           version, path, file->version);
    return NULL;
}

struct files files_of_rows(struct scope *scope, struct rows *rows)
{
    struct files files = {0};
    struct file file;

    while (rows_next(rows, FILE_COLUMNS(&file)))
        APPEND(scope, files.items, files.count, file);
    return files;
}

struct files file_list(struct scope *scope, int64_t project_id, const char *prefix,
                       struct page *page)
{
    const char *after =
        page && page->after && strcmp(page->after, prefix) > 0 ? page->after : prefix;
    struct files files =
        files_of_rows(scope, store_rows(scope, Q_file_list,
                                        IN(project_id, after, path_prefix_end(scope, prefix),
                                           page ? page->limit + 1 : INT64_MAX)));

    if (page && page_overflowed(page, &files.count))
        page->next = files.items[files.count - 1].path;
    return files;
}

const struct problem *file_list_versions(struct scope *scope, const struct project *project,
                                         const char *path, struct page *page,
                                         struct files *versions)
{
    int64_t before = INT64_MAX;
    struct file current;

    TRY(page_after_number(scope, page, &before));
    TRY(file_get(scope, project, path, 0, &current));
    *versions = files_of_rows(scope, store_rows(scope, Q_file_list_versions,
                                                IN(project->id, path, before, page->limit + 1)));
    if (page_overflowed(page, &versions->count))
        page->next = page_number(scope, versions->items[versions->count - 1].version);
    return NULL;
}

struct json *file_to_json(const void *ctx, const struct file *file)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "path", file->path);
    JSON_SET(json, "version", file->version);
    JSON_SET(json, "sha256", file->content.sha256);
    JSON_SET(json, "size", file->content.size);
    JSON_SET(json, "written_at", json_of_time(json, file->written_at));
    return json;
}

struct json *files_to_json(const void *ctx, struct files files)
{
    struct json *items = json_array_for(ctx, files.count);

    for (size_t i = 0; i < files.count; i++)
        JSON_PUSH(items, file_to_json(items, &files.items[i]));
    return items;
}
