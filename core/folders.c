#include "core/folders.h"

#include "core/base/memory.h"
#include "core/paths.h"
#include "sql/store.h"

struct folder_entry {
    const char *place; /* see sql/queries/folders.sql */
    int64_t files;
    int64_t size;
    int64_t written_at;
    int64_t version;
};

static struct json *entry_to_json(const void *ctx, const char *prefix,
                                  const struct folder_entry *entry)
{
    struct json *json = json_object(ctx);
    bool is_folder = entry->place[0] == '0';

    JSON_SET(json, "type", is_folder ? "folder" : "file");
    JSON_SET(json, "name", entry->place + 1);
    JSON_SET(json, "path", CONCAT(json, prefix, entry->place + 1));
    JSON_SET(json, "size", entry->size);
    JSON_SET(json, "written_at", json_of_time(json, entry->written_at));
    JSON_SET(json, is_folder ? "files" : "version", is_folder ? entry->files : entry->version);
    return json;
}

const struct problem *folder_list(struct scope *scope, const struct folder_order *order,
                                  struct page *page, struct json **entries)
{
    const char *after = page->after ? page->after : "";
    struct folder_entry *found = NULL;
    struct folder_entry entry;
    struct project project;
    const char *prefix;
    size_t count = 0;

    TRY(path_clean_folder(scope, order->dir, &prefix));
    TRY(project_get(scope, order->project, &project));

    const char *end = path_prefix_end(scope, prefix);
    int64_t limit = page->limit + 1;
    struct rows *rows =
        order->search ? store_rows(scope, Q_folder_search,
                                   IN(project.id, prefix, end, after, limit, order->search))
                      : store_rows(scope, Q_folder_list, IN(project.id, prefix, end, after, limit));

    while (rows_next(
        rows, OUT(&entry.place, &entry.files, &entry.size, &entry.written_at, &entry.version)))
        APPEND(scope, found, count, entry);
    if (found && page_overflowed(page, &count))
        page->next = found[count - 1].place;
    *entries = json_array(scope);
    for (size_t i = 0; i < count; i++)
        JSON_PUSH(*entries, entry_to_json(*entries, prefix, &found[i]));
    return store_outcome(scope, NULL);
}
