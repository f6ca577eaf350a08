#include "core/preview/sync.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/paths.h"
#include "sql/store.h"

enum {
    /* Parts of one file cost a read of all of it, so this limit is on what is read. */
    MOST_READ = 128 << 20,
    MOST_SENT = 32 << 20,
    /* Text that is sent unasked cannot be resumed, and the device may hold it: so, one chunk. */
    MOST_UNASKED = 64 << 10
};

static struct json *entry_to_json(const void *ctx, const struct file *file)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "path", file->path);
    JSON_SET(json, "sha256", file->content.sha256);
    JSON_SET(json, "size", file->content.size);
    return json;
}

static struct json *entries_of(struct scope *scope, struct files files)
{
    struct json *entries = json_array(scope);

    for (size_t i = 0; i < files.count; i++)
        JSON_PUSH(entries, entry_to_json(entries, &files.items[i]));
    return entries;
}

static struct json *manifest_of(struct scope *scope, const struct rev *rev, struct files files)
{
    struct json *json = json_object(scope);
    struct json *limits = json_object(json);

    JSON_SET(limits, "files", scope->config->port_files);
    JSON_SET(limits, "file_bytes", scope->config->port_file_size);
    JSON_SET(limits, "bytes", scope->config->port_size);
    JSON_SET(json, "rev", rev->number);
    JSON_SET(json, "entry", rev->entry);
    JSON_SET(json, "files", entries_of(scope, files));
    JSON_SET(json, "limits", limits);
    return json;
}

struct json *sync_manifest(struct scope *scope, const struct rev *rev)
{
    return manifest_of(scope, rev, rev_files(scope, rev));
}

/* The number alone would not do: a restored store, or a project made again, gives it out anew. */
static const char *cursor_of(const void *ctx, const struct rev *rev)
{
    return text_format(ctx, "%" PRId64 "-%" PRId64, rev->number, rev->created_at);
}

/* Finds the rev that the cursor names, if it is still kept and is of the same folder as `rev`. */
static bool find_base(struct scope *scope, const struct rev *rev, const char *since,
                      struct rev *base)
{
    return since && rev_load(scope, rev->project_id, rev->port, strtoll(since, NULL, 10), base) &&
           !base->pending && text_equal(since, cursor_of(scope, base)) &&
           text_equal(base->prefix, rev->prefix) && text_equal(base->include, rev->include);
}

/* The versions that `rev` serves and `other` does not, by path from their folder. */
static struct files files_only_in(struct scope *scope, const struct rev *rev,
                                  const struct rev *other)
{
    const char *end = path_prefix_end(scope, rev->prefix);

    return rev_files_among(
        scope, rev,
        store_rows(scope, Q_sync_files_not_in_other,
                   IN(rev->project_id, rev->prefix, end, rev->change, other->change)));
}

/* The paths of `old` that `added` does not have. Both are in byte order. */
static struct json *paths_removed(const void *ctx, struct files old, struct files added)
{
    struct json *paths = json_array(ctx);

    for (size_t i = 0, at = 0; i < old.count; i++) {
        while (at < added.count && strcmp(added.items[at].path, old.items[i].path) < 0)
            at++;
        if (at == added.count || !text_equal(added.items[at].path, old.items[i].path))
            JSON_PUSH(paths, old.items[i].path);
    }
    return paths;
}

/* Adds to `texts`, by hash, the text files that are new since `base`, while there is room. */
static const struct problem *add_new_texts(struct scope *scope, const struct rev *base,
                                           struct files added, struct json *texts)
{
    int64_t room = MOST_UNASKED;
    struct bytes bytes;

    for (size_t i = 0; i < added.count; i++) {
        const struct content *content = &added.items[i].content;

        if (!content->is_utf8 || content->size > room || json_get(texts, content->sha256) ||
            store_get(scope, Q_sync_content_was_there, IN(content->id, base->change), NULL))
            continue;
        TRY(content_read(scope, content, &bytes));
        JSON_SET(texts, content->sha256, bytes);
        room -= content->size + (int64_t)strlen(content->sha256);
    }
    return NULL;
}

const struct problem *sync_changes(struct scope *scope, const struct rev *rev, const char *since,
                                   struct json **changes)
{
    struct rev base;
    bool reset = !find_base(scope, rev, since, &base);
    struct files added = reset ? rev_files(scope, rev) : files_only_in(scope, rev, &base);
    struct files old = reset ? (struct files){0} : files_only_in(scope, &base, rev);
    struct json *texts = json_object(scope);

    *changes = manifest_of(scope, rev, added);
    JSON_SET(*changes, "removed", paths_removed(scope, old, added));
    JSON_SET(*changes, "texts", texts);
    JSON_SET(*changes, "reset", reset);
    JSON_SET(*changes, "next", cursor_of(scope, rev));
    return reset ? NULL : add_new_texts(scope, &base, added, texts);
}

static const struct problem *add_part(struct scope *scope, const struct content *content,
                                      const struct sync_part *part, struct buffer *out)
{
    struct bytes bytes;

    TRY(field_check_range(scope, "offset", part->offset, 0, content->size));

    int64_t rest = content->size - part->offset;

    TRY(content_read(scope, content, &bytes));
    buffer_add(out, bytes.data + part->offset,
               (size_t)(part->length < 0 || part->length > rest ? rest : part->length));
    talloc_free((void *)bytes.data);
    return NULL;
}

const struct problem *sync_content(struct scope *scope, const struct rev *rev,
                                   const struct sync_part *parts, size_t count,
                                   struct bytes *content)
{
    struct buffer out = {.ctx = scope};
    int64_t read = 0;

    for (size_t i = 0; i < count; i++) {
        struct rows *rows = store_rows(scope, Q_sync_files_with_hash,
                                       IN(rev->project_id, parts[i].sha256, rev->change));
        const struct file *file = rev_files_among(scope, rev, rows).items;

        if (!file)
            return problem_new(scope, PROBLEM_NOT_FOUND, "content_not_found",
                               "No file of this rev has the hash %s. Read its manifest again.",
                               text_excerpt(scope, parts[i].sha256));
        read += file->content.size;
        if (read <= MOST_READ)
            TRY(add_part(scope, &file->content, &parts[i], &out));
        if (read > MOST_READ || out.length > MOST_SENT)
            return problem_new(scope, PROBLEM_TOO_LARGE, "reply_too_large",
                               "Ask for up to 32 MiB at once, and for each file once.");
    }
    *content = buffer_bytes(&out);
    return NULL;
}
