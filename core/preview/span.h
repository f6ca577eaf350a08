/* Reading runs of bytes from the front, for the scanners of HTML, CSS and JavaScript. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

#define SPAN_SPACE " \t\n\f\r"

const char *span_end(struct bytes span);
struct bytes span_between(const char *start, const char *end);
struct bytes span_trim(struct bytes span);

/* Whether the first byte is one of `set`. */
bool span_at(struct bytes span, const char *set);

/* These two ignore ASCII letter case. `words` has single spaces between its words. */
bool span_starts(struct bytes span, const char *prefix);
bool span_is(struct bytes span, const char *words);

bool span_holds(struct bytes span, const char *text);

/* These take bytes off the front, never more than there are, and return them. */
struct bytes span_take(struct bytes *span, size_t length);
struct bytes span_take_while(struct bytes *span, const char *set);
struct bytes span_take_until(struct bytes *span, const char *set);
/* Letters, digits, non-ASCII bytes and any of `also`. */
struct bytes span_take_word(struct bytes *span, const char *also);
/* A string with backslash escapes, which an unescaped line break ends too. Returns its inside. */
struct bytes span_take_quoted(struct bytes *span);

/* Takes `prefix`, in any letter case, if it is there. */
bool span_skip(struct bytes *span, const char *prefix);
/* Takes all up to and including `text`, or everything. */
void span_skip_past(struct bytes *span, const char *text);
