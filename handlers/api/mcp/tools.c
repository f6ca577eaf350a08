#include "handlers/api/mcp/tools.h"

#include <stdarg.h>

#include "core/base/escape.h"
#include "core/base/memory.h"
#include "handlers/api/mcp/arguments.h"

static const struct tool *const tools[] = {
    &tool_write_file,  &tool_edit_file,  &tool_read_file, &tool_list_files,
    &tool_delete_file, &tool_serve,      &tool_stop,      &tool_preview_logs,
    &tool_run_js,      &tool_screenshot, &tool_share,
};

const struct tool *tool_find(const char *name)
{
    for (size_t i = 0; i < COUNT(tools); i++)
        if (text_equal(tools[i]->name, name))
            return tools[i];
    return NULL;
}

struct texts tool_names(struct request *req)
{
    struct texts names = {0};

    for (size_t i = 0; i < COUNT(tools); i++)
        if (!tools[i]->is_offered || tools[i]->is_offered(req))
            APPEND(req->scope, names.items, names.count, tools[i]->name);
    return names;
}

static struct json *tool_to_json(const void *ctx, const struct tool *tool)
{
    struct json *json = json_object(ctx);
    struct json *hints = json_object(json);

    JSON_SET(hints, "readOnlyHint", (bool)(tool->effect == TOOL_READS));
    if (tool->effect == TOOL_ADDS)
        JSON_SET(hints, "destructiveHint", (bool)false);
    JSON_SET(hints, "openWorldHint", (bool)false);
    JSON_SET(json, "name", tool->name);
    JSON_SET(json, "description", tool->description);
    JSON_SET(json, "inputSchema", arguments_schema(json, tool->parameters));
    JSON_SET(json, "annotations", hints);
    return json;
}

struct json *tools_to_json(struct request *req)
{
    struct json *list = json_array(req->scope);
    struct texts names = tool_names(req);

    for (size_t i = 0; i < names.count; i++)
        JSON_PUSH(list, tool_to_json(list, tool_find(names.items[i])));
    return list;
}

void call_say(struct call *call, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    buffer_add_text(&call->text, must(talloc_vasprintf(call, format, values)));
    va_end(values);
}

const char *call_spell(const void *ctx, const struct tool *tool, const char *name,
                       const char *value)
{
    struct json *arguments = json_object(ctx);

    JSON_SET(arguments, name, value);
    return CONCAT(ctx, tool->name, " ", json_encode(ctx, arguments).data);
}

static void explain(struct call *call, const struct problem *problem)
{
    if (problem->kind >= PROBLEM_INTERNAL)
        problem_log(problem);
    call->failed = true;
    if (text_equal(problem->code, "project_not_found"))
        call_say(call, "The project has no files yet. Write one: %s %s", tool_write_file.name,
                 tool_write_file.example);
    else
        call_say(call, "%s", problem->detail);
    if (text_ends_with(problem->code, "_field"))
        call_say(call, " For example: %s %s", call->tool->name, call->tool->example);
}

static struct json *result_to_json(const void *ctx, const struct call *call)
{
    struct json *result = json_object(ctx);
    struct json *content = json_array(result);
    struct json *text = json_object(content);

    JSON_SET(text, "type", "text");
    JSON_SET(text, "text", buffer_bytes(&call->text));
    JSON_PUSH(content, text);
    if (call->image.length) {
        struct json *image = json_object(content);

        JSON_SET(image, "type", "image");
        JSON_SET(image, "mimeType", "image/png");
        JSON_SET(image, "data", base64_encode(image, call->image));
        JSON_PUSH(content, image);
    }
    JSON_SET(result, "content", content);
    JSON_SET(result, "isError", call->failed);
    return result;
}

static const struct problem *run(struct request *req, struct response *res, struct call *call,
                                 const struct json *arguments)
{
    if (!req->memo->resumed) {
        TRY(arguments_read(call, arguments));
        TRY(call->tool->start(req, res, call));
    }
    return call->tool->finish ? call->tool->finish(req, res, call) : NULL;
}

struct json *call_advance(struct request *req, struct response *res, struct call *call,
                          const struct json *arguments)
{
    const struct problem *problem = run(req, res, call, arguments);

    if (problem)
        explain(call, problem);
    return res->waits ? NULL : result_to_json(req->scope, call);
}
