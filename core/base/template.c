#include "core/base/template.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/assets.h"

/* The object of the innermost section, and those around it. */
struct values {
    const struct json *object;
    const struct values *outer;
};

struct rendering {
    struct buffer out;
    template_escape *escape;
};

static _Noreturn void broken_template(const char *name)
{
    fprintf(stderr, "saferoom: a template is broken at \"%s\"\n", name);
    abort();
}

static const struct json *look_up(const struct values *values, const char *name)
{
    for (; values; values = values->outer)
        if (json_get(values->object, name))
            return json_get(values->object, name);
    broken_template(name);
}

static const char *find(const char *at, const char *end, const char *needle)
{
    return memmem(at, (size_t)(end - at), needle, strlen(needle));
}

static void render(struct rendering *rendering, const char *at, const char *end,
                   const struct values *values);

/* Returns where the text after the section starts. */
static const char *render_section(struct rendering *rendering, const char *tag, const char *at,
                                  const char *end, const struct values *values)
{
    const char *closer = CONCAT(rendering->out.ctx, "{{/", tag + 1, "}}");
    const char *close = find(at, end, closer);
    const struct json *value = look_up(values, tag + 1);

    if (!close)
        broken_template(tag);
    at += *at == '\n';
    if (value->type == JSON_ARRAY) {
        for (size_t i = 0; i < value->count; i++)
            render(rendering, at, close, &(struct values){value->members[i].value, values});
    } else if (value->boolean == (*tag == '#')) {
        render(rendering, at, close, values);
    }
    close += strlen(closer);
    return close + (*close == '\n');
}

static void render_value(struct rendering *rendering, const char *tag, const struct values *values)
{
    struct buffer *out = &rendering->out;
    bool raw = *tag == '&';
    const struct json *value = look_up(values, tag + raw);

    if (value->type == JSON_INTEGER)
        buffer_add_format(out, "%" PRId64, value->integer);
    else if (value->type == JSON_STRING)
        buffer_add_text(out,
                        raw ? value->string.data : rendering->escape(out->ctx, value->string.data));
    else
        broken_template(tag);
}

static void render(struct rendering *rendering, const char *at, const char *end,
                   const struct values *values)
{
    for (const char *open; (open = find(at, end, "{{"));) {
        const char *close = find(open, end, "}}");

        if (!close)
            broken_template(open);

        const char *tag = text_copy(rendering->out.ctx, open + 2, (size_t)(close - open - 2));

        buffer_add(&rendering->out, at, (size_t)(open - at));
        at = close + 2;
        if (*tag == '#' || *tag == '^')
            at = render_section(rendering, tag, at, end, values);
        else
            render_value(rendering, tag, values);
    }
    buffer_add(&rendering->out, at, (size_t)(end - at));
}

struct bytes template_render(const void *ctx, const char *asset_path, const struct json *values,
                             template_escape *escape)
{
    struct bytes source = asset_get(asset_path);
    struct rendering rendering = {{.ctx = ctx}, escape};

    render(&rendering, source.data, source.data + source.length, &(struct values){values, NULL});
    return buffer_bytes(&rendering.out);
}
