/* JSON, indented. Only white space changes, so long numbers and repeated names stay as written. */
#include <string.h>

#include "core/view/forms.h"

#define SPACE " \t\r\n\f\v"

enum {
    LARGEST_JSON = 4 << 20,
    LARGEST_INDENTED = 32 << 20,
};

static size_t token_length(const char *text)
{
    size_t length = 1;

    if (*text != '"')
        return strchr("{}[],:", *text) ? 1 : strcspn(text, "}]," SPACE);
    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != 0);
}

/* `text` is valid JSON. Stops early once the result is too large. */
static struct buffer indent(const void *ctx, const char *text)
{
    struct buffer out = {.ctx = ctx};
    char before = 0;
    int depth = 0;

    for (text += strspn(text, SPACE); *text && out.length <= LARGEST_INDENTED;) {
        size_t length = token_length(text);
        bool opened = before == '{' || before == '[';
        bool closes = *text == '}' || *text == ']';

        depth += opened - closes;
        if (before == ',' || opened != closes)
            buffer_add_format(&out, "\n%*s", 2 * depth, "");
        else if (before == ':')
            buffer_add_text(&out, " ");
        buffer_add(&out, text, length);
        before = *text;
        text += length + strspn(text + length, SPACE);
    }
    return out;
}

const struct problem *form_json(struct sheet *sheet, const char *text)
{
    struct scope *scope = sheet->scope;
    const struct json *value;

    if (strlen(text) > LARGEST_JSON)
        return CANNOT_SHOW(scope, "JSON is indented up to %s.", text_of_size(scope, LARGEST_JSON));
    TRY(json_parse_lenient(scope, bytes_of(text), &value));

    struct buffer indented = indent(scope, text);

    if (indented.length > LARGEST_INDENTED)
        return CANNOT_SHOW(scope, "This JSON is nested too deeply to indent.");
    return form_source(sheet, buffer_text(&indented));
}
