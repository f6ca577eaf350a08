#include "core/preview/sync.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"

/* Parts of one file cost a read of all of it, so the first limit is on what is read. */
enum {
    MOST_READ = 128 << 20,
    MOST_SENT = 32 << 20
};

struct json *sync_manifest(struct scope *scope, const struct rev *rev)
{
    struct files files = rev_files(scope, rev);
    struct json *json = json_object(scope);
    struct json *items = json_array(json);
    struct json *limits = json_object(json);

    for (size_t i = 0; i < files.count; i++) {
        struct json *item = json_object(items);

        JSON_SET(item, "path", files.items[i].path);
        JSON_SET(item, "sha256", files.items[i].content.sha256);
        JSON_SET(item, "size", files.items[i].content.size);
        JSON_PUSH(items, item);
    }
    JSON_SET(limits, "files", scope->config->port_files);
    JSON_SET(limits, "file_bytes", scope->config->port_file_size);
    JSON_SET(limits, "bytes", scope->config->port_size);
    JSON_SET(json, "rev", rev->number);
    JSON_SET(json, "entry", rev->entry);
    JSON_SET(json, "files", items);
    JSON_SET(json, "limits", limits);
    return json;
}

static int by_hash(const void *a, const void *b)
{
    return strcmp(((const struct file *)a)->content.sha256,
                  ((const struct file *)b)->content.sha256);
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
    struct files files = rev_files(scope, rev);
    struct buffer out = {.ctx = scope};
    int64_t read = 0;

    if (files.count)
        qsort(files.items, files.count, sizeof(struct file), by_hash);
    for (size_t i = 0; i < count; i++) {
        struct file wanted = {.content.sha256 = parts[i].sha256};
        const struct file *file =
            files.count ? bsearch(&wanted, files.items, files.count, sizeof(wanted), by_hash)
                        : NULL;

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
