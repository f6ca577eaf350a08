#include "core/preview/edits.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/preview/span.h"

void edits_add(struct edits *edits, struct edit edit)
{
    APPEND(edits->ctx, edits->items, edits->count, edit);
}

struct bytes edits_apply(const struct edits *edits)
{
    struct buffer out = {.ctx = edits->ctx};
    const char *at = edits->source.data;

    for (size_t i = 0; i < edits->count; i++) {
        const struct edit *edit = &edits->items[i];

        buffer_add(&out, at, (size_t)(edit->old.data - at));
        buffer_add_text(&out, edit->text);
        at = span_end(edit->old);
    }
    buffer_add(&out, at, (size_t)(span_end(edits->source) - at));
    return buffer_bytes(&out);
}

struct position {
    long line, column, shift;
    bool edited;
};

static void advance(struct position *position, struct bytes text)
{
    while (text.length) {
        unsigned char byte = (unsigned char)*text.data;

        if (span_skip(&text, "\r\n") || span_skip(&text, "\n") || span_skip(&text, "\r")) {
            *position = (struct position){.line = position->line + 1, .column = 1};
        } else {
            position->column += ((byte & 0xC0) != 0x80) + (byte >= 0xF0);
            span_take(&text, 1);
        }
    }
}

const char *edits_shifts(const struct edits *edits)
{
    struct buffer out = {.ctx = edits->ctx};
    struct position position = {.line = 1, .column = 1};
    const char *at = edits->source.data + utf8_bom_length(edits->source);

    for (size_t i = 0; i < edits->count; i++) {
        const struct edit *edit = &edits->items[i];
        size_t added = bytes_of(edit->text).length;

        advance(&position, span_between(at, span_end(edit->old)));
        at = span_end(edit->old);
        position.shift += (long)added - (long)edit->old.length;
        position.edited |= added || edit->old.length;
        if (edit->marks_code && position.edited) {
            buffer_add_format(&out, "%ld,%10ld,%10ld;", position.line,
                              position.column + position.shift, position.shift);
            position.edited = false;
        }
    }
    return buffer_text(&out);
}
