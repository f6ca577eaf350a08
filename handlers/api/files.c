#include "handlers/api/handlers.h"

#include "core/base/escape.h"
#include "core/paths.h"
#include "core/writes.h"
#include "fcgi/deliver.h"

static const struct problem *read_file_order(struct request *req, struct file_order *order)
{
    *order = (struct file_order){
        .project = req->project,
        .if_match = request_tags(req, "HTTP_IF_MATCH"),
        .if_none_match = request_tags(req, "HTTP_IF_NONE_MATCH"),
    };
    return path_clean(req->scope, request_param(req, "path"), &order->path);
}

const struct problem *files_put(struct request *req, struct response *res)
{
    struct file_order order;
    struct write_result result;

    TRY(read_file_order(req, &order));
    TRY(file_write(req->scope, &order, req->body, &result));

    struct json *json = file_to_json(req->scope, &result.file);

    JSON_SET(json, "previews", result.previews);
    res->tag = result.file.content.sha256;
    return respond_json(res, 200, json);
}

const struct problem *files_delete(struct request *req, struct response *res)
{
    struct file_order order;
    struct write_result result;

    TRY(read_file_order(req, &order));
    TRY(file_delete(req->scope, &order, &result));
    return respond_empty(res, 204);
}

const struct problem *files_get(struct request *req, struct response *res)
{
    struct scope *scope = req->scope;
    struct project project;
    struct file file;
    const char *path;
    int64_t version = 0;

    TRY(path_clean(scope, request_param(req, "path"), &path));
    TRY(request_query_integer(req, "version", 1, INT32_MAX, &version));
    TRY(project_get(scope, req->project, &project));
    TRY(file_get(scope, &project, path, version, &file));
    TRY(deliver(req, res, &(struct rendition){.content = &file.content},
                "application/octet-stream"));
    response_header(res, "Content-Disposition",
                    CONCAT(scope, "attachment; filename*=UTF-8''",
                           url_encode_path(scope, path_base_name(path))));
    return NULL;
}

static const struct problem *respond_files(struct response *res, const char *name,
                                           struct files files, const struct page *page)
{
    return respond_page(res, name, files_to_json(res->scope, files), page);
}

const struct problem *files_list(struct request *req, struct response *res)
{
    struct project project;
    struct page page;
    const char *dir = NULL;
    const char *prefix;

    TRY(request_page(req, 1000, &page));
    TRY(request_query(req, "dir", &dir));
    TRY(path_clean_folder(req->scope, dir, &prefix));
    TRY(project_get(req->scope, req->project, &project));
    return respond_files(res, "files", file_list(req->scope, project.id, prefix, &page), &page);
}

const struct problem *files_list_versions(struct request *req, struct response *res)
{
    struct project project;
    struct files versions;
    struct page page;
    const char *path;

    TRY(request_page(req, 100, &page));
    TRY(path_clean(req->scope, request_param(req, "path"), &path));
    TRY(project_get(req->scope, req->project, &project));
    TRY(file_list_versions(req->scope, &project, path, &page, &versions));
    return respond_files(res, "versions", versions, &page);
}
