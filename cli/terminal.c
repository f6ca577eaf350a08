#include "cli/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#define ERASE_LINE "\r\033[K"

enum {
    QUIET_START_MS = 200,
    REDRAW_MS = 100,
    BAR_WIDTH = 20,
    USUAL_COLUMNS = 80,
};

static bool status_shown;

void terminal_clear_status(void)
{
    if (status_shown)
        fputs(ERASE_LINE, stderr);
    status_shown = false;
}

void terminal_status(const char *text)
{
    struct winsize size = {0};

    if (!isatty(STDERR_FILENO) || text_equal(getenv("TERM"), "dumb"))
        return;
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);

    void *ctx = must(talloc_new(NULL));
    /* A line that wrapped could not be erased. */
    size_t room = (size_t)(size.ws_col > 1 ? size.ws_col : USUAL_COLUMNS) - 1;

    fprintf(stderr, ERASE_LINE "%s", text_shorten(ctx, text_printable(ctx, text), room));
    status_shown = true;
    talloc_free(ctx);
}

void terminal_print(const void *ctx, const char *text)
{
    terminal_clear_status();
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, "\n\t");

        fputs(text_printable(ctx, text_copy(ctx, at, length)), stdout);
        putchar(at[length] ? at[length] : '\n');
        at += length + (at[length] != '\0');
    }
    fflush(stdout);
}

void terminal_note(const void *ctx, const char *format, ...)
{
    va_list values;

    terminal_clear_status();
    va_start(values, format);
    fprintf(stderr, "%s\n", text_printable(ctx, must(talloc_vasprintf(ctx, format, values))));
    va_end(values);
}

struct progress progress_start(const char *label, int64_t total)
{
    return (struct progress){label, total, 0, clock_steady() + QUIET_START_MS};
}

void progress_show(struct progress *progress, int64_t under_way)
{
    static const char full[] = "####################";
    int64_t total = progress->total;
    int64_t done = progress->done + under_way;

    if (clock_steady() < progress->show_at)
        return;
    progress->show_at = clock_steady() + REDRAW_MS;

    void *ctx = must(talloc_new(NULL));
    int percent = done < total ? (int)(done * 100 / total) : 100;

    terminal_status(total ? text_format(ctx, "%s [%-*.*s] %3d%% of %s", progress->label, BAR_WIDTH,
                                        percent * BAR_WIDTH / 100, full, percent,
                                        text_of_size(ctx, total))
                          : text_format(ctx, "%s %s", progress->label, text_of_size(ctx, done)));
    talloc_free(ctx);
}

void progress_advance(struct progress *progress, int64_t bytes)
{
    progress->done += bytes;
    progress_show(progress, 0);
}
