#include "cli/upload.h"

#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "core/base/escape.h"
#include "core/base/memory.h"

/* Small files travel in the batch, which costs one sync for them all. The others go one by one. */
enum {
    LARGEST_INLINE_FILE = 256 << 10,
    INLINE_BYTES = 56 << 20, /* in base64, within the usual limits.batch_size */
    ROUNDS = 4,
};

struct transfer {
    const void *ctx;
    struct remote *remote;
    struct folder *folder;
    const char *dir;
    struct json_member *inlined; /* for each file, its content in the batch, if it has a name */
    int64_t inline_room;
    struct progress progress;
    struct upload *upload;
};

static const struct problem *hash_files(const void *ctx, struct folder *folder)
{
    struct progress progress = progress_start("Reading", folder->bytes);
    void *scratch = must(talloc_new(ctx));

    for (struct local_file *file = folder->files; file < folder->files + folder->count; file++) {
        struct bytes bytes = {0};

        TRY(local_file_read(ctx, scratch, file, &bytes));
        if (!file->sha256 && bytes.data)
            APPEND(ctx, folder->skipped.items, folder->skipped.count,
                   CONCAT(ctx, file->path, " (holds a private key)"));
        talloc_free_children(scratch);
        progress_advance(&progress, file->size);
    }
    return NULL;
}

static const struct problem *post_batch(struct transfer *transfer, const struct json **reply)
{
    struct json *batch = json_object(transfer->ctx);
    struct json *files = json_array(batch);

    for (size_t i = 0; i < transfer->folder->count; i++) {
        const struct local_file *file = &transfer->folder->files[i];
        struct json *item = json_object(files);

        JSON_SET(item, "path", file->path);
        JSON_SET(item, "sha256", file->sha256);
        if (transfer->inlined[i].name)
            JSON_SET(item, transfer->inlined[i].name, transfer->inlined[i].value);
        if (file->sha256)
            JSON_PUSH(files, item);
    }
    JSON_SET(batch, "dir", transfer->dir);
    JSON_SET(batch, "prune", (bool)true);
    JSON_SET(batch, "files", files);
    return remote_call(batch, transfer->remote,
                       CALL("POST", remote_project_path(batch, transfer->remote, "/batch"), batch,
                            .progress = &transfer->progress),
                       reply);
}

/* Text is smaller as it is than in base64, and quicker to read. */
static struct json_member inline_content(const void *ctx, struct bytes bytes)
{
    if (utf8_is_valid(bytes) && strlen(bytes.data) == bytes.length)
        return (struct json_member){"content", json_of_text(ctx, CONCAT(ctx, bytes.data))};
    return (struct json_member){"content_base64", json_of_text(ctx, base64_encode(ctx, bytes))};
}

/* The file is read afresh, and goes under the hash that it has now. */
static const struct problem *send_file(struct transfer *transfer, const void *scratch, size_t index)
{
    struct local_file *file = &transfer->folder->files[index];
    struct bytes bytes = {0};

    TRY(local_file_read(transfer->ctx, scratch, file, &bytes));
    if (!file->sha256)
        return NULL;
    transfer->upload->sent_files++;
    transfer->upload->sent_bytes += file->size;
    if (file->size <= LARGEST_INLINE_FILE && file->size < transfer->inline_room) {
        transfer->inline_room -= file->size;
        transfer->inlined[index] = inline_content(transfer->ctx, bytes);
        return NULL;
    }

    const char *path =
        remote_project_path(scratch, transfer->remote, CONCAT(scratch, "/content/", file->sha256));

    TRY(problem_at(scratch, file->source,
                   remote_call(scratch, transfer->remote,
                               CALL("PUT", path, .body = bytes, .progress = &transfer->progress),
                               NULL)));
    progress_advance(&transfer->progress, file->size);
    return NULL;
}

static int compare_hash(const void *hash, const void *member)
{
    const struct json *value = ((const struct json_member *)member)->value;

    return strcmp(hash, value->type == JSON_STRING ? value->string.data : "");
}

/* `missing` is sorted. Files with the same content are sent once. */
static const struct problem *send_missing(struct transfer *transfer, struct json missing)
{
    const struct folder *folder = transfer->folder;
    bool *taken = NEW_ARRAY(transfer->ctx, bool, missing.count);
    bool *wanted = NEW_ARRAY(transfer->ctx, bool, folder->count);
    void *scratch = must(talloc_new(transfer->ctx));

    transfer->progress = progress_start("Uploading", 0);
    for (size_t i = 0; missing.count && i < folder->count; i++) {
        const struct local_file *file = &folder->files[i];
        const struct json_member *found = file->sha256
                                              ? bsearch(file->sha256, missing.members,
                                                        missing.count, sizeof(*found), compare_hash)
                                              : NULL;

        if (!found || taken[found - missing.members])
            continue;
        wanted[i] = taken[found - missing.members] = true;
        transfer->progress.total += file->size;
    }
    for (size_t i = 0; i < folder->count; i++) {
        if (wanted[i])
            TRY(send_file(transfer, scratch, i));
        talloc_free_children(scratch);
    }
    return NULL;
}

const struct problem *upload_folder(const void *ctx, struct remote *remote, struct folder *folder,
                                    const char *dir, struct upload *upload)
{
    struct json_member *inlined = NEW_ARRAY(ctx, struct json_member, folder->count);
    struct transfer transfer = {ctx, remote, folder, dir, inlined, INLINE_BYTES, .upload = upload};
    const struct problem *problem = NULL;
    const struct json *reply = NULL;

    *upload = (struct upload){0};
    TRY(hash_files(ctx, folder));
    transfer.progress = progress_start("Comparing", 0);
    for (int round = 1; (problem = post_batch(&transfer, &reply)) && round < ROUNDS; round++) {
        if (text_equal(problem->code, "content_missing")) {
            TRY(send_missing(&transfer, reply_list(problem->extra, "missing")));
        } else if (text_equal(problem->code, "body_too_large") && transfer.inline_room) {
            memset(inlined, 0, folder->count * sizeof(*inlined));
            transfer.inline_room = 0;
            *upload = (struct upload){0};
        } else {
            break;
        }
    }
    upload->written = (int64_t)reply_list(reply, "written").count;
    upload->deleted = (int64_t)reply_list(reply, "deleted").count;
    return problem;
}
