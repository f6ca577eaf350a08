#include "handlers/api/handlers.h"

#include "core/projects.h"

static struct json *project_to_json(const void *ctx, const struct project *project)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "name", project->name);
    JSON_SET(json, "created_at", json_of_time(json, project->created_at));
    JSON_SET(json, "files", project->files);
    JSON_SET(json, "bytes", project->bytes);
    return json;
}

const struct problem *projects_list(struct request *req, struct response *res)
{
    struct json *items = json_array(req->scope);
    struct page page;

    TRY(request_page(req, 100, &page));

    struct projects projects = project_list(req->scope, &req->key, &page);

    for (size_t i = 0; i < projects.count; i++)
        JSON_PUSH(items, project_to_json(items, &projects.items[i]));
    return respond_page(res, "projects", items, &page);
}

const struct problem *projects_get(struct request *req, struct response *res)
{
    struct json *limits = json_object(req->scope);
    struct project project;

    TRY(project_get(req->scope, req->project, &project));

    struct json *json = project_to_json(req->scope, &project);

    JSON_SET(limits, "files", req->scope->config->project_files);
    JSON_SET(limits, "bytes", req->scope->config->project_size);
    JSON_SET(limits, "file_bytes", req->scope->config->file_size);
    JSON_SET(json, "limits", limits);
    return respond_json(res, 200, json);
}

const struct problem *projects_delete(struct request *req, struct response *res)
{
    TRY(project_delete(req->scope, req->project));
    return respond_empty(res, 204);
}
