#include "core/base/fields.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/memory.h"

static const char *const type_names[] = {
    [FIELD_TEXT] = "a string with no NUL character",
    [FIELD_BYTES] = "a string",
    [FIELD_TEXTS] = "an array of strings",
    [FIELD_INTEGER] = "a whole number",
    [FIELD_BOOLEAN] = "true or false",
    [FIELD_ANY] = "a value",
};

static bool is_text(const struct json *value)
{
    return value->type == JSON_STRING && strlen(value->string.data) == value->string.length;
}

static bool read_texts(const void *ctx, const struct json *value, struct texts *texts)
{
    if (value->type != JSON_ARRAY)
        return false;
    *texts = (struct texts){NEW_ARRAY(ctx, const char *, value->count), value->count};
    for (size_t i = 0; i < value->count; i++) {
        if (!is_text(value->members[i].value))
            return false;
        texts->items[i] = value->members[i].value->string.data;
    }
    return true;
}

static bool read_value(const void *ctx, const struct field *field, const struct json *value)
{
    if (field->type == FIELD_TEXTS)
        return read_texts(ctx, value, field->target);
    if (field->type == FIELD_ANY)
        *(const struct json **)field->target = value;
    else if (field->type == FIELD_TEXT && is_text(value))
        *(const char **)field->target = value->string.data;
    else if (field->type == FIELD_BYTES && value->type == JSON_STRING)
        *(struct bytes *)field->target = value->string;
    else if (field->type == FIELD_INTEGER && value->type == JSON_INTEGER)
        *(int64_t *)field->target = value->integer;
    else if (field->type == FIELD_BOOLEAN && value->type == JSON_BOOLEAN)
        *(bool *)field->target = value->boolean;
    else
        return false;
    return true;
}

static const struct problem *check_declared(const void *ctx, const struct field *fields,
                                            const char *name)
{
    struct texts names = {0};

    for (const struct field *field = fields; field->name; field++)
        if (text_equal(field->name, name))
            return NULL;
    for (const struct field *field = fields; field->name; field++)
        APPEND(ctx, names.items, names.count, field->name);
    return problem_new(ctx, PROBLEM_INVALID, "unknown_field",
                       "There is no field \"%s\". The fields are: %s.", text_excerpt(ctx, name),
                       texts_join(ctx, names, ", "));
}

const struct problem *fields_read(const void *ctx, const struct json *object,
                                  const struct field *fields)
{
    if (object->type != JSON_OBJECT)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_field", "Send a JSON object.");
    for (size_t i = 0; i < object->count; i++)
        TRY(check_declared(ctx, fields, object->members[i].name));
    for (const struct field *field = fields; field->name; field++) {
        const struct json *value = json_get(object, field->name);
        bool absent = !value || value->type == JSON_NULL;

        if (absent && field->required)
            return problem_new(ctx, PROBLEM_INVALID, "missing_field", "Add \"%s\": %s.",
                               field->name, type_names[field->type]);
        if (!absent && !read_value(ctx, field, value))
            return problem_new(ctx, PROBLEM_INVALID, "invalid_field", "\"%s\" must be %s.",
                               field->name, type_names[field->type]);
    }
    return NULL;
}

const struct problem *field_check_range(const void *ctx, const char *name, int64_t value,
                                        int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return NULL;
    return problem_new(ctx, PROBLEM_INVALID, "invalid_field",
                       "\"%s\" must be from %" PRId64 " to %" PRId64 ", not %" PRId64 ".", name,
                       least, most, value);
}
