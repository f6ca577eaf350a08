#include "core/diagnosis/redact.h"

#include <string.h>

#include "core/base/crypto.h"
#include "core/diagnosis/redact_rules.h"
#include "sql/store.h"

enum {
    MAX_PASSES = 6,
    KEY_BYTES = 32,
    SHORTEST_FIND = 3,   /* ::2 */
    SHORTEST_SECRET = 6, /* pwd=ab */
};

#define WITHHELD "[withheld: this text could not be checked for secrets]"

struct redaction {
    const void *ctx;
    struct bytes stand_in_key; /* empty unless it is for a model */
};

/* A replacement can bring a new match to light, so this goes on until nothing changes. */
static const char *clean_text(const struct redaction *how, const char *text)
{
    size_t shortest = how->stand_in_key.length ? SHORTEST_FIND : SHORTEST_SECRET;

    if (!text || strnlen(text, shortest) < shortest)
        return text;
    for (int pass = 0; text && pass < MAX_PASSES; pass++) {
        const char *cleaned = secrets_remove(how->ctx, text);

        if (how->stand_in_key.length)
            cleaned = stand_ins_apply(how->ctx, how->stand_in_key, cleaned);
        if (cleaned == text)
            return text;
        text = cleaned;
    }
    return WITHHELD;
}

static bool could_be_secret(const struct json *value)
{
    return value->type != JSON_NULL && value->type != JSON_BOOLEAN &&
           (value->type != JSON_STRING || value->string.length);
}

/* Headers often come as ["Cookie", "..."], and settings as {"name": "...", "value": "..."}. */
static bool is_named_as_secret(const struct json *container, size_t index)
{
    const char *name = container->members[index].name;
    const struct json *first = container->members[0].value;

    if (!name && container->count == 2 && index == 1 && first->type == JSON_STRING &&
        !strchr(first->string.data, ' '))
        name = first->string.data;
    else if (text_equal(name, "value"))
        name = json_get_text(container, json_get(container, "name") ? "name" : "key");
    return name && secrets_named(name);
}

static const struct json *clean_json(const struct redaction *how, const struct json *value);

/* Two names may have become the same, so each that changed gets its place put before it (after
 * it, that could read as a secret's value). So does any other that might seem to have one. */
static void number_changed_names(struct json *copy, const struct json *object)
{
    for (size_t i = 0; i < copy->count; i++) {
        const char **name = &copy->members[i].name;

        if (*name != object->members[i].name || **name == '#')
            *name = text_format(copy, "#%zu: %s", i + 1, *name);
    }
}

static const struct json *clean_container(const struct redaction *how, const struct json *container)
{
    struct json *copy =
        container->type == JSON_OBJECT ? json_object(how->ctx) : json_array(how->ctx);
    bool renamed = false;

    for (size_t i = 0; i < container->count; i++) {
        const struct json_member *member = &container->members[i];
        const char *name = clean_text(how, member->name);

        renamed |= name != member->name;
        json_add(copy, name,
                 could_be_secret(member->value) && is_named_as_secret(container, i)
                     ? json_of_text(copy, REDACTED)
                     : clean_json(how, member->value));
    }
    if (renamed)
        number_changed_names(copy, container);
    return copy;
}

static const struct json *clean_json(const struct redaction *how, const struct json *value)
{
    if (value && (value->type == JSON_OBJECT || value->type == JSON_ARRAY))
        return clean_container(how, value);
    if (!value || value->type != JSON_STRING)
        return value;

    bool has_nul = memchr(value->string.data, '\0', value->string.length);
    const char *text =
        clean_text(how, has_nul ? text_from_bytes(how->ctx, value->string) : value->string.data);

    return text == value->string.data ? value : json_of_text(how->ctx, text);
}

/* If the store has failed, the stand-ins are still safe, though not stable. */
static struct redaction for_model(struct scope *scope)
{
    struct redaction how = {.ctx = scope};

    if (!store_get(scope, Q_error_stand_in_key, NULL, OUT(&how.stand_in_key)))
        how.stand_in_key = random_bytes(scope, KEY_BYTES);
    return how;
}

const char *redact_text(const void *ctx, const char *text)
{
    return clean_text(&(struct redaction){.ctx = ctx}, text);
}

const struct json *redact_json(const void *ctx, const struct json *value)
{
    return clean_json(&(struct redaction){.ctx = ctx}, value);
}

const char *redact_text_for_model(struct scope *scope, const char *text)
{
    struct redaction how = for_model(scope);

    return clean_text(&how, text);
}

const struct json *redact_json_for_model(struct scope *scope, const struct json *value)
{
    struct redaction how = for_model(scope);

    return clean_json(&how, value);
}
