#include "core/diagnosis/protocol.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/diagnosis/evidence.h"
#include "core/diagnosis/redact.h"

enum {
    LONGEST_NAME = 64,
    LONGEST_CALL_ID = 4096, /* some gateways carry a signature in it */
    HIGHEST_COUNT = 1000000000,
};

size_t array_length(const struct json *array)
{
    return array && array->type == JSON_ARRAY ? array->count : 0;
}

const struct json *array_item(const struct json *array, size_t index)
{
    return index < array_length(array) ? array->members[index].value : NULL;
}

static bool nests_within(const struct json *value, int depth)
{
    if (value->type != JSON_ARRAY && value->type != JSON_OBJECT)
        return true;
    for (size_t i = 0; depth > 0 && i < value->count; i++)
        if (!nests_within(value->members[i].value, depth - 1))
            return false;
    return depth > 0;
}

const struct json *parse_from_model(const void *ctx, struct bytes text)
{
    const struct json *value;

    return !json_parse(ctx, text, &value) && nests_within(value, DEEPEST_REPLY) ? value : NULL;
}

struct json *message_new(const void *ctx, const char *role, const struct json *content)
{
    struct json *message = json_object(ctx);

    JSON_SET(message, "role", role);
    JSON_SET(message, "content", content);
    return message;
}

struct json *tool_to_json(const void *ctx, size_t row, const char *schema_name)
{
    const struct evidence_tool *tool = &evidence_tools[row];
    struct json *json = json_object(ctx);
    const struct json *schema;

    if (json_parse(json, bytes_of(tool->schema), &schema))
        abort();
    JSON_SET(json, "name", tool->name);
    JSON_SET(json, "description", tool->description);
    JSON_SET(json, schema_name, schema);
    return json;
}

static bool is_tool_name(const char *name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

    return name && *name && strlen(name) <= LONGEST_NAME && !name[strspn(name, allowed)];
}

/* Ours are nine letters and digits, which even the strictest servers take. */
static const char *unique_id(const void *ctx, struct reply *reply, const char *id)
{
    for (int n = 1;
         !id || !*id || strlen(id) > LONGEST_CALL_ID || texts_contain(reply->call_ids, id); n++)
        id = text_format(ctx, "call%03d%02d", (int)reply->turn, n);
    APPEND(ctx, reply->call_ids.items, reply->call_ids.count, id);
    return id;
}

static const struct json *read_arguments(const void *ctx, const struct json *given)
{
    if (given && given->type == JSON_STRING && given->string.length) {
        given = parse_from_model(ctx, given->string);
        if (!given)
            return NULL;
    } else if (given && given->type == JSON_STRING) {
        given = NULL;
    }
    if (!given || given->type == JSON_NULL)
        return json_object(ctx);
    return given->type == JSON_OBJECT ? redact_json(ctx, given) : NULL;
}

const struct tool_call *reply_add_call(const void *ctx, struct reply *reply, const char *id,
                                       const char *name, const struct json *arguments)
{
    if (reply->call_count == MOST_CALLS_A_TURN)
        return NULL;

    struct tool_call *call = &reply->calls[reply->call_count++];

    name = redact_text(ctx, name);
    call->id = unique_id(ctx, reply, id);
    call->name = is_tool_name(name) ? name : "unnamed";
    call->arguments = read_arguments(ctx, arguments);
    return call;
}

const struct json *call_replay_arguments(const void *ctx, const struct tool_call *call)
{
    return call->arguments ? call->arguments : json_object(ctx);
}

const char *content_text(const void *ctx, const struct json *content)
{
    struct buffer text = {.ctx = ctx};

    if (content && content->type == JSON_STRING)
        buffer_add(&text, content->string.data, content->string.length);
    for (size_t i = 0; i < array_length(content); i++) {
        const struct json *block = array_item(content, i);
        const char *part = json_get_text(block, "text");

        if (part && text_equal(json_get_text(block, "type"), "text"))
            buffer_add_text(&text, part);
    }
    return redact_text(ctx, text_from_bytes(ctx, buffer_bytes(&text)));
}

int64_t usage_count(const struct json *usage, const char *name)
{
    int64_t count = json_get_integer(usage, name, -1);

    return count >= 0 && count <= HIGHEST_COUNT ? count : -1;
}
