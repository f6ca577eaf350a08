#include "handlers/api/handlers.h"

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/preview/ports.h"
#include "core/preview/sync.h"
#include "fcgi/deliver.h"
#include "handlers/api/ports.h"

static const struct problem *send_manifest(struct request *req, struct response *res,
                                           int64_t project_id, int64_t port)
{
    int64_t number = 0;
    struct rev rev;

    TRY(request_query_integer(req, "rev", 1, INT64_MAX, &number));
    TRY(port_get_rev(req->scope, project_id, port, number, &rev));
    return deliver_bytes(req, res, "application/json",
                         json_line(req->scope, sync_manifest(req->scope, &rev)));
}

const struct problem *sync_get_manifest(struct request *req, struct response *res)
{
    return ports_read(req, res, send_manifest);
}

static const struct problem *send_changes(struct request *req, struct response *res,
                                          int64_t project_id, int64_t port)
{
    const char *since = NULL;
    struct json *changes;
    int64_t number = 0;
    struct rev rev;

    TRY(fields_read(req->scope, req->json,
                    FIELDS(OPTIONAL("rev", &number), OPTIONAL("since", &since))));
    TRY(port_get_rev(req->scope, project_id, port, number, &rev));
    TRY(sync_changes(req->scope, &rev, since, &changes));
    response_header(res, "Content-Disposition", "attachment");
    return deliver_bytes(req, res, "application/json", json_line(req->scope, changes));
}

const struct problem *sync_get_changes(struct request *req, struct response *res)
{
    return ports_read(req, res, send_changes);
}

static const struct problem *read_parts(const void *ctx, const struct json *files,
                                        struct sync_part **parts)
{
    if (files->type != JSON_ARRAY)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_field",
                           "\"files\" must be an array of {sha256, offset, length}.");
    *parts = NEW_ARRAY(ctx, struct sync_part, files->count);
    for (size_t i = 0; i < files->count; i++) {
        struct sync_part *part = &(*parts)[i];

        part->length = -1;
        TRY(fields_read(ctx, files->members[i].value,
                        FIELDS(REQUIRED("sha256", &part->sha256), OPTIONAL("offset", &part->offset),
                               OPTIONAL("length", &part->length))));
    }
    return NULL;
}

static const struct problem *send_content(struct request *req, struct response *res,
                                          int64_t project_id, int64_t port)
{
    struct sync_part *parts = NULL;
    const struct json *files;
    struct bytes content;
    int64_t number = 0;
    struct rev rev;

    TRY(fields_read(req->scope, req->json,
                    FIELDS(OPTIONAL("rev", &number), REQUIRED("files", &files))));
    TRY(read_parts(req->scope, files, &parts));
    TRY(port_get_rev(req->scope, project_id, port, number, &rev));
    TRY(sync_content(req->scope, &rev, parts, files->count, &content));
    response_header(res, "Content-Disposition", "attachment");
    return deliver_bytes(req, res, "application/octet-stream", content);
}

const struct problem *sync_get_content(struct request *req, struct response *res)
{
    return ports_read(req, res, send_content);
}
