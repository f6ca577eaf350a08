#include "handlers/api/mcp/arguments.h"

#include <string.h>

#include "core/base/memory.h"

static const char *const schema_types[] = {
    [FIELD_TEXT] = "string",     [FIELD_BYTES] = "string",    [FIELD_TEXTS] = "array",
    [FIELD_INTEGER] = "integer", [FIELD_BOOLEAN] = "boolean",
};

static struct json *schema_of(const void *ctx, enum field_type type)
{
    struct json *schema = json_object(ctx);

    JSON_SET(schema, "type", schema_types[type]);
    if (type == FIELD_TEXTS)
        JSON_SET(schema, "items", schema_of(schema, FIELD_TEXT));
    return schema;
}

struct json *arguments_schema(const void *ctx, const struct parameter *parameters)
{
    struct json *schema = json_object(ctx);
    struct json *properties = json_object(schema);
    struct json *required = json_array(schema);

    for (const struct parameter *parameter = parameters; parameter->name; parameter++) {
        struct json *property = schema_of(properties, parameter->type);

        JSON_SET(property, "description", parameter->meaning);
        JSON_SET(properties, parameter->name, property);
        if (parameter->required)
            JSON_PUSH(required, parameter->name);
    }
    JSON_SET(schema, "type", "object");
    JSON_SET(schema, "properties", properties);
    if (required->count)
        JSON_SET(schema, "required", required);
    return schema;
}

/* What a value of the wrong type stands for, or the value itself if that is not plain. NULL for an
 * empty string in place of an argument that was not wanted. */
static const struct json *coerce(const void *ctx, const struct parameter *parameter,
                                 const struct json *value)
{
    enum field_type type = parameter->type;
    const struct json *parsed;

    if (type == FIELD_INTEGER && value->type == JSON_REAL && value->real >= 0 &&
        value->real <= INT32_MAX && value->real == (double)(int64_t)value->real)
        return json_of_integer(ctx, (int64_t)value->real);
    if (type == FIELD_BYTES && (value->type == JSON_OBJECT || value->type == JSON_ARRAY) &&
        text_equal(parameter->name, "content"))
        return json_of_bytes(ctx, json_line(ctx, value));
    if (value->type != JSON_STRING || type == FIELD_BYTES)
        return value;
    if (!value->string.length && !parameter->required)
        return NULL;
    if (type == FIELD_TEXT)
        return value;
    if (!json_parse(ctx, value->string, &parsed))
        return parsed;
    return type == FIELD_TEXTS ? json_of_texts(ctx, text_split(ctx, value->string.data, ","))
                               : value;
}

/* An alias counts only where nothing else gives the parameter. */
static const struct parameter *parameter_for(const struct call *call, const struct json *given,
                                             const char *name)
{
    for (const struct parameter *parameter = call->tool->parameters; parameter->name; parameter++)
        if (text_equal(parameter->name, name) ||
            (parameter->aliases && texts_contain(text_split(call, parameter->aliases, " "), name) &&
             !json_get(given, parameter->name) && !json_get(call->arguments, parameter->name)))
            return parameter;
    return NULL;
}

static const struct problem *check(struct call *call)
{
    union {
        struct bytes bytes;
        struct texts texts;
        int64_t integer;
    } ignored;
    struct field *fields = NULL;
    size_t count = 0;

    for (const struct parameter *at = call->tool->parameters; at->name; at++)
        APPEND(call, fields, count, (struct field){at->name, at->type, &ignored, at->required});
    APPEND(call, fields, count, (struct field){0});
    return fields_read(call, call->arguments, fields);
}

const struct problem *arguments_read(struct call *call, const struct json *given)
{
    call->arguments = json_object(call);
    if (given && given->type == JSON_STRING && json_parse(call, given->string, &given))
        given = call->arguments;
    if (!given || given->type == JSON_NULL)
        return check(call);
    if (given->type != JSON_OBJECT || given == call->arguments)
        return problem_new(call, PROBLEM_INVALID, "invalid_field",
                           "The arguments must be a JSON object.");
    for (size_t i = 0; i < given->count; i++) {
        struct json_member member = given->members[i];
        const struct parameter *parameter = parameter_for(call, given, member.name);

        if (!parameter) {
            json_add(call->arguments, member.name, member.value);
            break;
        }

        const struct json *value = coerce(call, parameter, member.value);

        if (!text_equal(parameter->name, member.name))
            call_say(call, "(Took \"%s\" as \"%s\".)\n", member.name, parameter->name);
        if (value && value->type != JSON_NULL)
            json_add(call->arguments, parameter->name, value);
    }
    return check(call);
}

struct bytes argument_bytes(const struct call *call, const char *name)
{
    const struct json *value = json_get(call->arguments, name);

    return value ? value->string : (struct bytes){0};
}

const char *argument_path(struct call *call, const char *name)
{
    const char *given = json_get_text(call->arguments, name);

    if (!given)
        return NULL;

    char *path = CONCAT(call, given);

    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    path += strspn(path, "/");
    if (*path && !text_equal(path, given))
        call_say(call, "(Took \"%s\" as \"%s\": paths are from the project's root.)\n",
                 text_excerpt(call, given), text_excerpt(call, path));
    return path;
}
