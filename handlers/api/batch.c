#include "handlers/api/handlers.h"

#include "core/base/escape.h"
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/batch.h"
#include "core/writes.h"

static const struct problem *read_batch_file(const void *ctx, const struct json *json,
                                             struct batch_file *file)
{
    struct bytes base64 = {0};
    int64_t size; /* allowed, so that a manifest's entries can be sent back as they are */

    TRY(fields_read(ctx, json,
                    FIELDS(REQUIRED("path", &file->path), OPTIONAL("sha256", &file->sha256),
                           OPTIONAL("content", &file->bytes), OPTIONAL("content_base64", &base64),
                           OPTIONAL("size", &size))));
    if (base64.data && file->bytes.data)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_field",
                           "Send \"content\" or \"content_base64\", not both.");
    if (base64.data && !base64_decode(ctx, base64, &file->bytes))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_field",
                           "\"content_base64\" must be standard base64, with padding.");
    return NULL;
}

static const struct problem *read_batch_order(struct request *req, struct batch_order *order)
{
    struct scope *scope = req->scope;
    const struct json *files;

    *order = (struct batch_order){.project = req->project};
    TRY(fields_read(scope, req->json,
                    FIELDS(OPTIONAL("dir", &order->dir), REQUIRED("files", &files),
                           OPTIONAL("prune", &order->prune))));
    if (files->type != JSON_ARRAY)
        return problem_new(scope, PROBLEM_INVALID, "invalid_field",
                           "\"files\" must be an array of {path, content}, {path, content_base64} "
                           "or {path, sha256}.");
    order->files = NEW_ARRAY(scope, struct batch_file, files->count);
    order->count = files->count;
    for (size_t i = 0; i < files->count; i++) {
        const struct problem *problem =
            read_batch_file(scope, files->members[i].value, &order->files[i]);

        if (problem)
            return problem_at(scope, text_format(scope, "files[%zu]", i), problem);
    }
    return NULL;
}

const struct problem *batch_post(struct request *req, struct response *res)
{
    struct json *json = json_object(req->scope);
    struct batch_order order;
    struct batch_result result;

    TRY(read_batch_order(req, &order));
    TRY(batch_write(req->scope, &order, &result));
    JSON_SET(json, "files", files_to_json(json, result.files));
    JSON_SET(json, "written", result.written);
    JSON_SET(json, "deleted", result.deleted);
    JSON_SET(json, "previews", result.previews);
    return respond_json(res, 200, json);
}

const struct problem *batch_stage(struct request *req, struct response *res)
{
    TRY(file_stage(req->scope, req->project, request_param(req, "sha256"), req->body));
    return respond_empty(res, 204);
}
