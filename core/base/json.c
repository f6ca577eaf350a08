#include "core/base/json.h"

#include "core/base/clock.h"
#include "core/base/memory.h"

enum {
    USUAL_OBJECT_SIZE = 1536, /* with eight members, and talloc's headers */
    MOST_POOLED_OBJECTS = 1000
};

static struct json *json_new(const void *ctx, struct json value)
{
    struct json *node = must(talloc(ctx, struct json));

    *node = value;
    return node;
}

struct json *json_object(const void *ctx)
{
    return json_new(ctx, (struct json){.type = JSON_OBJECT, .members = NULL, .count = 0});
}

struct json *json_array(const void *ctx)
{
    return json_new(ctx, (struct json){.type = JSON_ARRAY, .members = NULL, .count = 0});
}

struct json *json_array_for(const void *ctx, size_t objects)
{
    size_t pooled = objects < MOST_POOLED_OBJECTS ? objects : MOST_POOLED_OBJECTS;
    struct json *array =
        must(talloc_pooled_object(ctx, struct json, 0, pooled * USUAL_OBJECT_SIZE));

    *array = (struct json){.type = JSON_ARRAY, .members = NULL, .count = 0};
    return array;
}

const struct json *json_of_json(const void *ctx, const struct json *value)
{
    static const struct json null = {.type = JSON_NULL};

    (void)ctx;
    return value ? value : &null;
}

const struct json *json_of_text(const void *ctx, const char *text)
{
    return text ? json_of_bytes(ctx, bytes_of(text)) : json_of_json(ctx, NULL);
}

const struct json *json_of_bytes(const void *ctx, struct bytes string)
{
    return json_new(ctx, (struct json){.type = JSON_STRING, .string = string});
}

const struct json *json_of_texts(const void *ctx, struct texts texts)
{
    struct json *array = json_array(ctx);

    for (size_t i = 0; i < texts.count; i++)
        JSON_PUSH(array, texts.items[i]);
    return array;
}

const struct json *json_of_integer(const void *ctx, int64_t integer)
{
    return json_new(ctx, (struct json){.type = JSON_INTEGER, .integer = integer});
}

const struct json *json_of_real(const void *ctx, double real)
{
    return json_new(ctx, (struct json){.type = JSON_REAL, .real = real});
}

const struct json *json_of_boolean(const void *ctx, bool boolean)
{
    return json_new(ctx, (struct json){.type = JSON_BOOLEAN, .boolean = boolean});
}

const struct json *json_of_time(const void *ctx, int64_t time)
{
    return json_of_text(ctx, time ? clock_format(ctx, time) : NULL);
}

void json_add(struct json *container, const char *name, const struct json *value)
{
    APPEND(container, container->members, container->count, (struct json_member){name, value});
}

const struct json *json_get(const struct json *object, const char *name)
{
    if (!object || object->type != JSON_OBJECT)
        return NULL;
    for (size_t i = 0; i < object->count; i++)
        if (text_equal(object->members[i].name, name))
            return object->members[i].value;
    return NULL;
}

const char *json_get_text(const struct json *object, const char *name)
{
    const struct json *value = json_get(object, name);

    return value && value->type == JSON_STRING ? value->string.data : NULL;
}

int64_t json_get_integer(const struct json *object, const char *name, int64_t fallback)
{
    const struct json *value = json_get(object, name);

    return value && value->type == JSON_INTEGER ? value->integer : fallback;
}
