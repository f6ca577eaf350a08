/* OpenAI's Chat Completions, and the many servers that follow it more or less closely. */
#include "core/diagnosis/evidence.h"
#include "core/diagnosis/protocol.h"
#include "core/diagnosis/redact.h"

static struct json *list_tools(const void *ctx)
{
    struct json *tools = json_array(ctx);

    for (size_t i = 0; evidence_tools[i].name; i++) {
        struct json *tool = json_object(tools);

        JSON_SET(tool, "type", "function");
        JSON_SET(tool, "function", tool_to_json(tool, i, "parameters"));
        JSON_PUSH(tools, tool);
    }
    return tools;
}

static struct json *request(const void *ctx, const struct config *config, const char *system,
                            const struct json *messages, bool with_tools)
{
    struct json *body = json_object(ctx);
    struct json *all = json_array(body);

    JSON_PUSH(all, message_new(all, "system", json_of_text(all, system)));
    for (size_t i = 0; i < messages->count; i++)
        JSON_PUSH(all, array_item(messages, i));
    JSON_SET(body, "model", config->model_name);
    JSON_SET(body, config->model_output_field, config->model_output_tokens);
    JSON_SET(body, "messages", all);
    if (with_tools)
        JSON_SET(body, "tools", list_tools(body));
    return body;
}

static void add_results(struct json *messages, const struct tool_result *results, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct json *message =
            message_new(messages, "tool", json_of_text(messages, results[i].text));

        JSON_SET(message, "tool_call_id", results[i].call_id);
        JSON_PUSH(messages, message);
    }
}

static void keep_opaque(struct json *kept, const struct json *given, const char *name)
{
    const struct json *value = json_get(given, name);

    if (value && value->type != JSON_NULL)
        JSON_SET(kept, name, value);
}

static struct json *replay_call(const void *ctx, const struct tool_call *call,
                                const struct json *given)
{
    struct json *json = json_object(ctx);
    struct json *function = json_object(json);

    JSON_SET(function, "name", call->name);
    JSON_SET(function, "arguments", json_encode(json, call_replay_arguments(json, call)));
    JSON_SET(json, "id", call->id);
    JSON_SET(json, "type", "function");
    JSON_SET(json, "function", function);
    keep_opaque(json, given, "extra_content");
    return json;
}

static const struct json *read_message(const void *ctx, const struct json *given,
                                       struct reply *reply)
{
    const struct json *given_calls = json_get(given, "tool_calls");
    const char *reasoning = json_get_text(given, "reasoning_content");
    struct json *calls = json_array(ctx);

    reply->text = content_text(ctx, json_get(given, "content"));
    for (size_t i = 0; i < array_length(given_calls); i++) {
        const struct json *item = array_item(given_calls, i);
        const struct json *function = json_get(item, "function");
        const struct tool_call *call =
            reply_add_call(ctx, reply, json_get_text(item, "id"), json_get_text(function, "name"),
                           json_get(function, "arguments"));

        if (call)
            JSON_PUSH(calls, replay_call(calls, call, item));
    }

    struct json *message =
        message_new(ctx, "assistant", json_of_text(ctx, *reply->text ? reply->text : NULL));

    if (calls->count)
        JSON_SET(message, "tool_calls", calls);
    if (reasoning)
        JSON_SET(message, "reasoning_content", redact_text(message, reasoning));
    keep_opaque(message, given, "reasoning_details");
    keep_opaque(message, given, "extra_content");
    return message;
}

static bool read_reply(const void *ctx, const struct config *config, const struct json *body,
                       struct reply *reply)
{
    const struct json *choice = array_item(json_get(body, "choices"), 0);
    const struct json *message = json_get(choice, "message");
    const char *reason = json_get_text(choice, "finish_reason");
    const char *refusal = json_get_text(message, "refusal");

    reply->usage.input = usage_count(json_get(body, "usage"), "prompt_tokens");
    reply->usage.output = usage_count(json_get(body, "usage"), "completion_tokens");
    if (!message || message->type != JSON_OBJECT || text_equal(reason, "error"))
        return false;
    reply->message = read_message(ctx, message, reply);
    /* vLLM can say tool_calls of a reply that it cut off. A count past the cap is different: that
     * server did not apply it. */
    if (text_equal(reason, "length") || text_equal(reason, "model_length") ||
        reply->usage.output == config->model_output_tokens)
        reply->ending = REPLY_CUT_OFF;
    else if (text_equal(reason, "content_filter") || (refusal && *refusal))
        reply->ending = REPLY_REFUSED;
    return true;
}

const struct protocol protocol_openai = {
    .name = "openai",
    .path = "/chat/completions",
    .key_header = "Authorization: Bearer ",
    .request = request,
    .add_results = add_results,
    .read = read_reply,
};
