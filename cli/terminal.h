/* Writing to a person. Nothing that passes through here can send a control code of its own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* To standard output, at once. Line breaks and tabs are kept, and a last line break is added if it
 * is lacking. */
void terminal_print(const void *ctx, const char *text);

/* One line to standard error. */
void terminal_note(const void *ctx, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A line that the next output replaces. It is shown only if standard error is a terminal. */
void terminal_status(const char *text);
void terminal_clear_status(void);

struct progress {
    const char *label;
    int64_t total; /* in bytes; 0 if it is not known */
    int64_t done;
    int64_t show_at;
};

/* Work that ends quickly never shows its bar. */
struct progress progress_start(const char *label, int64_t total);

/* Draws the bar, as the status, with `under_way` bytes on top of those that are done. */
void progress_show(struct progress *progress, int64_t under_way);
void progress_advance(struct progress *progress, int64_t bytes);
