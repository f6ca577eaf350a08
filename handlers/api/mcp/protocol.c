#include "handlers/api/mcp/protocol.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/base/memory.h"
#include "handlers/api/mcp/tools.h"

#define META "io.modelcontextprotocol/"

/* Newest first. All but the first begin with `initialize`. */
static const char *version_names[] = {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26"};
static const struct texts versions = {version_names, COUNT(version_names)};
static const struct texts initialized_versions = {version_names + 1, COUNT(version_names) - 1};

static const char instructions[] =
    "Build a web app from static files, and check that it works. Write the files, call serve once, "
    "and fix the errors that it reports. After each later change, call preview_logs. Call share "
    "for a link to give to a person. Pages run in a sandbox with no backend and no build step: use "
    "plain HTML, CSS and ES modules.";

/* A request, and how it is to be answered. */
struct rpc {
    struct request *req;
    const struct json *id;
    const char *method;
    const struct json *params;
    bool stands_alone; /* as in 2026-07-28 */
};

static struct json *envelope(const void *ctx, const struct json *id)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "jsonrpc", "2.0");
    if (id)
        JSON_SET(json, "id", id);
    return json;
}

struct answer answer_error(const void *ctx, int status, const struct json *id, enum rpc_error code,
                           const char *text, const struct json *data)
{
    struct json *json = envelope(ctx, id);
    struct json *error = json_object(json);

    JSON_SET(error, "code", code);
    JSON_SET(error, "message", text);
    if (data)
        JSON_SET(error, "data", data);
    JSON_SET(json, "error", error);
    return (struct answer){status, json};
}

static struct answer refuse(const struct rpc *rpc, int status, enum rpc_error code,
                            const char *text)
{
    return answer_error(rpc->req->scope, status, rpc->id, code, text, NULL);
}

static struct json *server_info(const void *ctx)
{
    struct json *info = json_object(ctx);

    JSON_SET(info, "name", "saferoom");
    JSON_SET(info, "version", PACKAGE_VERSION);
    return info;
}

static struct answer succeed(const struct rpc *rpc, struct json *result)
{
    struct json *json = envelope(rpc->req->scope, rpc->id);

    if (rpc->stands_alone) {
        struct json *meta = json_object(result);

        JSON_SET(meta, META "serverInfo", server_info(meta));
        JSON_SET(result, "resultType", "complete");
        JSON_SET(result, "_meta", meta);
    }
    JSON_SET(json, "result", result);
    return (struct answer){200, json};
}

static struct answer succeed_for_a_while(const struct rpc *rpc, struct json *result)
{
    if (rpc->stands_alone) {
        JSON_SET(result, "ttlMs", MINUTE_MS);
        JSON_SET(result, "cacheScope", "private");
    }
    return succeed(rpc, result);
}

static struct json *introduction(const void *ctx)
{
    struct json *json = json_object(ctx);
    struct json *capabilities = json_object(json);

    JSON_SET(capabilities, "tools", json_object(capabilities));
    JSON_SET(json, "capabilities", capabilities);
    JSON_SET(json, "instructions", (const char *)instructions);
    return json;
}

static struct answer initialize(const struct rpc *rpc)
{
    const char *asked = json_get_text(rpc->params, "protocolVersion");
    struct json *result = introduction(rpc->req->scope);

    JSON_SET(result, "protocolVersion",
             texts_contain(initialized_versions, asked) ? asked : initialized_versions.items[0]);
    JSON_SET(result, "serverInfo", server_info(result));
    return succeed(rpc, result);
}

static struct answer discover(const struct rpc *rpc)
{
    struct json *result = introduction(rpc->req->scope);

    JSON_SET(result, "supportedVersions", versions);
    return succeed_for_a_while(rpc, result);
}

static struct answer list_tools(const struct rpc *rpc)
{
    struct json *result = json_object(rpc->req->scope);

    JSON_SET(result, "tools", tools_to_json(rpc->req));
    return succeed_for_a_while(rpc, result);
}

static struct answer call_tool(const struct rpc *rpc, struct response *res, struct message *message)
{
    struct scope *scope = rpc->req->scope;
    const struct tool *tool = tool_find(json_get_text(rpc->params, "name"));

    if (!tool)
        return refuse(rpc, 200, RPC_INVALID_PARAMS,
                      CONCAT(scope, "There is no such tool. The tools are: ",
                             texts_join(scope, tool_names(rpc->req), ", "), "."));
    if (tool->finish && message->too_large_to_wait)
        return refuse(rpc, 200, RPC_INVALID_PARAMS,
                      "This tool takes a request of up to 1 MiB. Put long code in a file.");
    if (!message->call) {
        message->call = NEW(message, struct call);
        *message->call = (struct call){.tool = tool, .text = {.ctx = message->call}};
    }

    struct json *result =
        call_advance(rpc->req, res, message->call, json_get(rpc->params, "arguments"));

    return result ? succeed(rpc, result) : (struct answer){0};
}

/* A value that is not plain ASCII comes as =?base64?...?= */
static bool name_header_is(const struct rpc *rpc, const char *name)
{
    static const char opening[] = "=?base64?";
    const char *header = request_variable(rpc->req, "HTTP_MCP_NAME");
    struct bytes decoded;

    if (!header || !name || !text_starts_with(header, opening) ||
        !text_ends_with(header + strlen(opening), "?="))
        return text_equal(header, name);
    header += strlen(opening);
    return base64_decode(rpc->req->scope, (struct bytes){header, strlen(header) - 2}, &decoded) &&
           decoded.length == strlen(name) && memcmp(decoded.data, name, decoded.length) == 0;
}

static struct answer mismatch(const struct rpc *rpc, const char *header, const char *member)
{
    return refuse(rpc, 400, RPC_HEADER_MISMATCH,
                  CONCAT(rpc->req->scope, "The ", header, " header must be the same as ", member,
                         " in the body."));
}

static struct answer unsupported(const struct rpc *rpc, const char *version)
{
    struct scope *scope = rpc->req->scope;
    struct json *data = json_object(scope);

    JSON_SET(data, "supported", versions);
    JSON_SET(data, "requested", text_excerpt(scope, version));
    return answer_error(scope, 400, rpc->id, RPC_UNSUPPORTED_VERSION,
                        CONCAT(scope, "Use one of these protocol versions: ",
                               texts_join(scope, versions, ", "), "."),
                        data);
}

/* Sets rpc->stands_alone. Gives a refusal, or an empty answer. */
static struct answer check_version(struct rpc *rpc)
{
    const struct json *meta = json_get(rpc->params, "_meta");
    const struct json *capabilities = json_get(meta, META "clientCapabilities");
    const char *header = request_variable(rpc->req, "HTTP_MCP_PROTOCOL_VERSION");
    const char *claimed = json_get_text(meta, META "protocolVersion");

    if (claimed && !text_equal(header, claimed))
        return mismatch(rpc, "MCP-Protocol-Version", "the protocol version");
    /* The version that `initialize` asks for is answered with one that we have. */
    if (!claimed && text_equal(rpc->method, "initialize"))
        return (struct answer){0};
    if (header && !texts_contain(versions, header))
        return unsupported(rpc, header);
    rpc->stands_alone = text_equal(header, versions.items[0]);
    if (!rpc->stands_alone)
        return (struct answer){0};
    if (!claimed || !capabilities || capabilities->type != JSON_OBJECT)
        return refuse(rpc, 400, RPC_INVALID_PARAMS,
                      "params._meta needs \"" META "protocolVersion\" and \"" META
                      "clientCapabilities\".");
    if (!text_equal(request_variable(rpc->req, "HTTP_MCP_METHOD"), rpc->method))
        return mismatch(rpc, "Mcp-Method", "\"method\"");
    if (text_equal(rpc->method, "tools/call") &&
        !name_header_is(rpc, json_get_text(rpc->params, "name")))
        return mismatch(rpc, "Mcp-Name", "the tool's \"name\"");
    return (struct answer){0};
}

static struct answer perform(const struct rpc *rpc, struct response *res, struct message *message)
{
    if (text_equal(rpc->method, "tools/call"))
        return call_tool(rpc, res, message);
    if (text_equal(rpc->method, "tools/list"))
        return list_tools(rpc);
    if (rpc->stands_alone && text_equal(rpc->method, "server/discover"))
        return discover(rpc);
    if (!rpc->stands_alone && text_equal(rpc->method, "initialize"))
        return initialize(rpc);
    if (!rpc->stands_alone && text_equal(rpc->method, "ping"))
        return succeed(rpc, json_object(rpc->req->scope));
    /* To a client of the earlier revisions, 404 means that its session is over. */
    return refuse(rpc, rpc->stands_alone ? 404 : 200, RPC_NO_SUCH_METHOD,
                  "There is no such method. This server has tools/list and tools/call.");
}

struct answer message_answer(struct request *req, struct response *res, struct message *message)
{
    const struct json *json = message->json;
    const struct json *id = json_get(json, "id");
    bool has_id = id && (id->type == JSON_STRING || id->type == JSON_INTEGER);
    struct rpc rpc = {req, has_id ? id : NULL, json_get_text(json, "method"),
                      json_get(json, "params"), false};

    if (!text_equal(json_get_text(json, "jsonrpc"), "2.0") || !rpc.method || (id && !has_id))
        return refuse(&rpc, 400, RPC_INVALID_REQUEST,
                      "Send an object with \"jsonrpc\": \"2.0\", a \"method\", and an \"id\" that "
                      "is a string or a whole number.");
    if (!id && !text_starts_with(rpc.method, "notifications/"))
        return refuse(&rpc, 400, RPC_INVALID_REQUEST,
                      "Nothing was done. Give the request an \"id\".");
    if (!id)
        return (struct answer){.status = 202};

    struct answer refusal = check_version(&rpc);

    return refusal.status ? refusal : perform(&rpc, res, message);
}
