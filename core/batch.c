#include "core/batch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/change.h"
#include "core/paths.h"
#include "sql/store.h"

struct entry {
    const char *path;
    struct bytes bytes;
    struct content content;
};

/* The order, checked, hashed, and sorted by path. */
struct batch {
    const char *prefix;
    struct entry *entries;
    size_t count;
};

/* Compares strings, or structs that start with one. */
static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const struct problem *read_entry(struct scope *scope, const char *prefix,
                                        const struct batch_file *file, struct entry *entry)
{
    const char *claimed = NULL;

    TRY(path_clean(scope, file->path, &entry->path));
    if (*prefix)
        TRY(path_clean(scope, CONCAT(scope, prefix, entry->path), &entry->path));
    if (file->sha256)
        TRY(problem_at(scope, entry->path, content_clean_hash(scope, file->sha256, &claimed)));
    entry->bytes = file->bytes;
    entry->content.sha256 = claimed;
    if (file->bytes.data)
        TRY(problem_at(scope, entry->path, content_describe(scope, file->bytes, &entry->content)));
    if (!entry->content.sha256)
        return problem_new(scope, PROBLEM_INVALID, "missing_field",
                           "%s: Add \"content\", \"content_base64\" or \"sha256\".", entry->path);
    if (claimed && !text_equal(claimed, entry->content.sha256))
        return problem_new(scope, PROBLEM_INVALID, "hash_mismatch",
                           "%s: The content's SHA-256 is %s, not %s. Send it again.", entry->path,
                           entry->content.sha256, claimed);
    return NULL;
}

static const struct problem *read_batch(struct scope *scope, const struct batch_order *order,
                                        struct batch *batch)
{
    if ((int64_t)order->count > scope->config->project_files)
        return problem_new(scope, PROBLEM_TOO_LARGE, "too_many_files",
                           "The batch names %zu files, and a project's limit is %" PRId64
                           ". Send fewer, or raise limits.project_files.",
                           order->count, scope->config->project_files);
    TRY(path_clean_folder(scope, order->dir, &batch->prefix));
    batch->entries = NEW_ARRAY(scope, struct entry, order->count);
    batch->count = order->count;
    for (size_t i = 0; i < batch->count; i++)
        TRY(read_entry(scope, batch->prefix, &order->files[i], &batch->entries[i]));
    qsort(batch->entries, batch->count, sizeof(struct entry), compare_texts);
    for (size_t i = 1; i < batch->count; i++)
        if (text_equal(batch->entries[i - 1].path, batch->entries[i].path))
            return problem_new(scope, PROBLEM_INVALID, "duplicate_path",
                               "The batch names \"%s\" twice. Keep one.", batch->entries[i].path);
    return NULL;
}

static const struct problem *content_missing(const void *ctx, struct texts hashes)
{
    struct json *extra = json_object(ctx);
    struct json *missing = json_array(extra);

    qsort((void *)hashes.items, hashes.count, sizeof(*hashes.items), compare_texts);
    for (size_t i = 0; i < hashes.count; i++)
        if (i == 0 || !text_equal(hashes.items[i - 1], hashes.items[i]))
            JSON_PUSH(missing, hashes.items[i]);
    JSON_SET(extra, "missing", missing);

    struct problem *problem =
        problem_new(ctx, PROBLEM_CONFLICT, "content_missing",
                    "Nothing was written: the project lacks the content of the %zu hashes in "
                    "\"missing\". Send the batch again with their content.",
                    missing->count);

    problem->extra = extra;
    return problem;
}

static const struct problem *gather_contents(struct scope *scope, int64_t project_id,
                                             const struct batch *batch)
{
    struct entry *end = batch->entries + batch->count;
    struct texts missing = {0};

    for (struct entry *entry = batch->entries; entry < end; entry++)
        if (entry->bytes.data)
            content_store(scope, project_id, entry->bytes, &entry->content);
    for (struct entry *entry = batch->entries; entry < end; entry++)
        if (!entry->bytes.data && !content_find(scope, project_id, &entry->content))
            APPEND(scope, missing.items, missing.count, entry->content.sha256);
    return missing.count ? content_missing(scope, missing) : NULL;
}

static void prune(struct change *change, const struct batch *batch)
{
    struct files files = file_list(change->scope, change->project.id, batch->prefix, NULL);

    for (size_t i = 0; i < files.count; i++)
        if (!bsearch((const void *)&files.items[i].path, batch->entries, batch->count,
                     sizeof(struct entry), compare_texts))
            change_delete(change, &files.items[i]);
}

static const struct problem *apply(struct scope *scope, const struct batch_order *order,
                                   const struct batch *batch, struct batch_result *result)
{
    struct change change;

    TRY(change_begin(scope, order->project, &change));
    TRY(gather_contents(scope, change.project.id, batch));
    if (order->prune)
        prune(&change, batch);
    result->files = (struct files){NEW_ARRAY(scope, struct file, batch->count), batch->count};
    for (size_t i = 0; i < batch->count; i++)
        result->files.items[i] =
            change_write(&change, batch->entries[i].path, &batch->entries[i].content);
    result->written = change.written;
    result->deleted = change.deleted;
    return change_finish(&change, &result->previews);
}

const struct problem *batch_write(struct scope *scope, const struct batch_order *order,
                                  struct batch_result *result)
{
    struct batch batch = {0};

    TRY(read_batch(scope, order, &batch));
    TRY(store_begin(scope));
    return store_end(scope, apply(scope, order, &batch, result));
}
