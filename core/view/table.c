/* CSV and its kin, as a table. Cells are shown as they were written, and never interpreted. */
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/view/forms.h"

enum {
    MOST_COLUMNS = 1000,
    SAMPLED_ROWS = 50,
    PART_ROWS = 1000,
    PART_CELLS = 20000,
    PART_BYTES = 256 << 10,
    LONGEST_ROW = 1 << 20,
};

struct cell {
    struct bytes text;
    bool quoted; /* then the quotes within `text` are still doubled */
};

/* Holds the row that was read last. */
struct reader {
    const char *at;
    char separator;
    struct cell cells[MOST_COLUMNS];
    size_t count;
    size_t filled;     /* the cells that are not blank */
    const char *start; /* of the row */
    const char *fault; /* what is wrong with the row */
};

static const char *closing_quote(const char *text)
{
    const char *quote = strchr(text, '"');

    while (quote && quote[1] == '"')
        quote = strchr(quote + 2, '"');
    return quote;
}

static struct cell read_cell(struct reader *reader)
{
    const char ends[] = {reader->separator, '\r', '\n', 0};
    const char *start = reader->at + strspn(reader->at, " ");
    const char *close = *start == '"' ? closing_quote(start + 1) : NULL;
    const char *rest = close ? close + 1 : start;
    size_t length = strcspn(rest, ends);

    reader->at = rest + length;
    if (*start == '"' && !close)
        reader->fault = "has a quote that is never closed";
    if (close && strspn(rest, " ") == length)
        return (struct cell){{start + 1, (size_t)(close - start - 1)}, true};
    for (length = (size_t)(reader->at - start); length && start[length - 1] == ' ';)
        length--;
    return (struct cell){{start, length}, false};
}

static void read_cells(struct reader *reader)
{
    reader->start = reader->at;
    reader->count = reader->filled = 0;
    for (bool more = true; more && !reader->fault; reader->at += *reader->at != 0) {
        struct cell cell = read_cell(reader);

        reader->cells[reader->count++] = cell;
        reader->filled += cell.text.length > 0;
        more = *reader->at == reader->separator;
        if (more && reader->count == MOST_COLUMNS)
            reader->fault = "has more than 1,000 columns";
    }
    if (reader->at - reader->start > LONGEST_ROW)
        reader->fault = "starts a row of more than 1 MiB";
}

/* Passes over blank rows. Returns false at the end, or on a fault. */
static bool read_row(struct reader *reader)
{
    while (*reader->at && !reader->fault) {
        read_cells(reader);
        if (reader->filled)
            return !reader->fault;
    }
    return false;
}

static void restart(struct reader *reader, const char *text, char separator)
{
    reader->at = text;
    reader->separator = separator;
    reader->fault = NULL;
}

/* How many of the first rows agree on a number of columns, other than one. */
static int agreement(struct reader *reader)
{
    int rows_of_width[MOST_COLUMNS + 1] = {0};
    int most = 0;

    for (int row = 0; row < SAMPLED_ROWS && read_row(reader); row++)
        if (reader->count > 1 && ++rows_of_width[reader->count] > most)
            most = rows_of_width[reader->count];
    return most;
}

/* Obeys Excel's "sep=;" line. Else, on a tie, the comma comes last, as it is also a decimal mark.
 */
static void choose_separator(struct reader *reader, const char *text)
{
    char best = ',';
    int best_agreement = 0;

    if (strncasecmp(text, "sep=", 4) == 0 && text[4] && strchr("\t;,|", text[4])) {
        restart(reader, text + 5, text[4]);
        return;
    }
    for (const char *separator = "\t;|,"; *separator; separator++) {
        restart(reader, text, *separator);

        int rows = agreement(reader);

        if (rows > best_agreement) {
            best_agreement = rows;
            best = *separator;
        }
    }
    restart(reader, text, best);
}

static void write_cell_text(struct sheet *sheet, struct cell cell)
{
    struct bytes rest = cell.text;

    for (const char *quote; cell.quoted && (quote = memchr(rest.data, '"', rest.length));) {
        size_t length = (size_t)(quote - rest.data) + 1;

        sheet_add_text(sheet, (struct bytes){rest.data, length});
        rest = (struct bytes){quote + 2, rest.length - length - 1};
    }
    sheet_add_text(sheet, rest);
}

static void write_cells(struct sheet *sheet, const struct reader *reader, const char *tag)
{
    for (size_t i = 0; i < reader->count; i++) {
        buffer_add_text(&sheet->html, tag);
        write_cell_text(sheet, reader->cells[i]);
    }
}

/* Rows of one value above a wider one are titles. Returns how many there are. */
static int count_titles(struct reader *reader)
{
    const char *text = reader->at;
    int titles = 0;

    while (titles < SAMPLED_ROWS && read_row(reader) && reader->filled == 1)
        titles++;
    if (reader->filled < 2)
        titles = 0;
    restart(reader, text, reader->separator);
    return titles;
}

static void write_head(struct sheet *sheet, struct reader *reader)
{
    for (int titles = count_titles(reader); titles > 0 && read_row(reader); titles--)
        write_cells(sheet, reader, "<p>");
    buffer_add_text(&sheet->html, "<table><thead><tr><td>");
    if (read_row(reader))
        write_cells(sheet, reader, "<th>");
    buffer_add_text(&sheet->html, "<tbody>");
}

static void write_rows(struct sheet *sheet, struct reader *reader)
{
    const char *part_start = reader->at;
    size_t cells = 0;
    int rows = 0;

    for (int number = 1; read_row(reader); number++) {
        if (rows == PART_ROWS || cells >= PART_CELLS || reader->start - part_start >= PART_BYTES) {
            sheet->parts++;
            part_start = reader->start;
            cells = 0;
            rows = 0;
        }
        rows++;
        cells += reader->count;
        if (sheet->parts == sheet->part) {
            buffer_add_format(&sheet->html, "<tr><th>%d", number);
            write_cells(sheet, reader, "<td>");
        }
    }
}

static int line_of(const char *text, const char *place)
{
    int line = 1;

    for (; text < place; text++)
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return line;
}

const struct problem *form_table(struct sheet *sheet, const char *text)
{
    struct reader *reader = NEW(sheet->scope, struct reader);

    choose_separator(reader, text);
    write_head(sheet, reader);
    write_rows(sheet, reader);
    buffer_add_text(&sheet->html, "</table>");
    if (reader->fault)
        return CANNOT_SHOW(sheet->scope, "Line %d %s.", line_of(text, reader->start),
                           reader->fault);
    return NULL;
}
