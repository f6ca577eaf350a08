/* Anthropic's Messages API. */
#include <string.h>

#include "core/base/memory.h"
#include "core/diagnosis/evidence.h"
#include "core/diagnosis/protocol.h"
#include "core/diagnosis/redact.h"

static struct json *request(const void *ctx, const struct config *config, const char *system,
                            const struct json *messages, bool with_tools)
{
    struct json *body = json_object(ctx);
    struct json *tools = json_array(body);

    JSON_SET(body, "model", config->model_name);
    JSON_SET(body, "max_tokens", config->model_output_tokens);
    JSON_SET(body, "system", system);
    JSON_SET(body, "messages", messages);
    for (size_t i = 0; with_tools && evidence_tools[i].name; i++)
        JSON_PUSH(tools, tool_to_json(tools, i, "input_schema"));
    if (with_tools)
        JSON_SET(body, "tools", tools);
    return body;
}

static struct json *add_block(struct json *blocks, const char *type)
{
    struct json *block = json_object(blocks);

    JSON_SET(block, "type", type);
    JSON_PUSH(blocks, block);
    return block;
}

static void add_results(struct json *messages, const struct tool_result *results, size_t count)
{
    struct json *blocks = json_array(messages);

    for (size_t i = 0; i < count; i++) {
        struct json *block = add_block(blocks, "tool_result");

        JSON_SET(block, "tool_use_id", results[i].call_id);
        JSON_SET(block, "content", results[i].text);
        if (results[i].failed)
            JSON_SET(block, "is_error", results[i].failed);
    }
    JSON_PUSH(messages, message_new(messages, "user", blocks));
}

/* The API refuses a text block that is blank. */
static void read_text(struct json *blocks, const char *text)
{
    if (!text || !text[strspn(text, " \t\r\n")])
        return;

    struct json *block = add_block(blocks, "text");

    JSON_SET(block, "text", redact_text(block, text));
}

static void read_call(struct json *blocks, const struct json *given, struct reply *reply)
{
    const struct tool_call *call =
        reply_add_call(blocks, reply, json_get_text(given, "id"), json_get_text(given, "name"),
                       json_get(given, "input"));

    if (!call)
        return;

    struct json *block = add_block(blocks, "tool_use");

    JSON_SET(block, "id", call->id);
    JSON_SET(block, "name", call->name);
    JSON_SET(block, "input", call_replay_arguments(block, call));
}

/* Thinking is signed, so it goes back unchanged and in its place, or the turn cannot go back. */
static const struct json *read_content(const void *ctx, const struct json *content,
                                       struct reply *reply)
{
    struct json *blocks = json_array(ctx);
    bool intact = true;

    for (size_t i = 0; i < content->count; i++) {
        const struct json *given = array_item(content, i);
        const char *type = json_get_text(given, "type");
        const char *thinking = json_get_text(given, "thinking");

        if (text_equal(type, "text"))
            read_text(blocks, json_get_text(given, "text"));
        else if (text_equal(type, "tool_use"))
            read_call(blocks, given, reply);
        else if (thinking && !text_equal(thinking, redact_text(ctx, thinking)))
            intact = false;
        else if (text_equal(type, "thinking") || text_equal(type, "redacted_thinking"))
            JSON_PUSH(blocks, given);
    }
    return intact ? message_new(ctx, "assistant", blocks) : NULL;
}

static struct usage read_usage(const struct json *given)
{
    static const char *const cached[] = {"cache_creation_input_tokens", "cache_read_input_tokens"};
    struct usage usage = {.input = usage_count(given, "input_tokens"),
                          .output = usage_count(given, "output_tokens")};

    for (size_t i = 0; usage.input >= 0 && i < COUNT(cached); i++)
        if (usage_count(given, cached[i]) > 0)
            usage.input += usage_count(given, cached[i]);
    return usage;
}

static bool read_reply(const void *ctx, const struct config *config, const struct json *body,
                       struct reply *reply)
{
    const struct json *content = json_get(body, "content");
    const char *reason = json_get_text(body, "stop_reason");

    (void)config;
    reply->usage = read_usage(json_get(body, "usage"));
    if (!content || content->type != JSON_ARRAY)
        return false;
    reply->text = content_text(ctx, content);
    reply->message = read_content(ctx, content, reply);
    if (text_equal(reason, "max_tokens") || text_equal(reason, "model_context_window_exceeded"))
        reply->ending = REPLY_CUT_OFF;
    else if (text_equal(reason, "refusal"))
        reply->ending = REPLY_REFUSED;
    return true;
}

const struct protocol protocol_anthropic = {
    .name = "anthropic",
    .path = "/messages",
    .key_header = "x-api-key: ",
    .other_header = "anthropic-version: 2023-06-01",
    .request = request,
    .add_results = add_results,
    .read = read_reply,
};
