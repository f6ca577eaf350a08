/* Text as it is, with line numbers. */
#include <string.h>
#include <unistr.h>

#include "core/view/forms.h"

enum {
    PART_LINES = 2000,
    PART_BYTES = 256 << 10,
    CONTROL_PICTURES = 0x2400,
};

static bool reorders_text(ucs4_t character)
{
    return (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

void sheet_add_text(struct sheet *sheet, struct bytes text)
{
    for (size_t at = 0, length; at < text.length; at += length) {
        ucs4_t character;

        length = (size_t)u8_mbtouc(&character, (const uint8_t *)text.data + at, text.length - at);
        if (character == '<' || character == '>' || character == '&')
            buffer_add_text(&sheet->html, character == '<'   ? "&lt;"
                                          : character == '>' ? "&gt;"
                                                             : "&amp;");
        else if (character < ' ' && !strchr("\t\r\n", (int)character))
            buffer_add_format(&sheet->html, "&#%u;", CONTROL_PICTURES + character);
        else if (reorders_text(character))
            buffer_add_format(&sheet->html, "<mark>U+%X</mark>", character);
        else
            buffer_add(&sheet->html, text.data + at, length);
    }
}

/* Up to the line's end, or as many whole characters as a part may hold. */
static size_t piece_length(const char *text)
{
    size_t length = 0;

    while (text[length] && text[length] != '\r' && text[length] != '\n' &&
           (length < PART_BYTES || (text[length] & 0xC0) == 0x80))
        length++;
    return length;
}

const struct problem *form_source(struct sheet *sheet, const char *text)
{
    const char *part_start = text;
    int part_lines = 0;
    int number = 1;

    sheet->parts = 1;
    while (*text) {
        struct bytes piece = {text, piece_length(text)};

        if (part_lines == PART_LINES || text - part_start >= PART_BYTES) {
            sheet->parts++;
            part_start = text;
            part_lines = 0;
        }
        if (sheet->parts == sheet->part) {
            buffer_add_format(&sheet->html, "<div data-line=\"%d\">", number);
            sheet_add_text(sheet, piece);
            buffer_add_text(&sheet->html, "\n</div>");
        }
        part_lines++;
        text += piece.length;
        number += *text == '\r' || *text == '\n';
        text += *text == '\r';
        text += *text == '\n';
    }
    return NULL;
}
