#include "handlers/api/mcp/excerpt.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

enum {
    EXCERPT_BYTES = 12000
};

static const char *line_after(const char *at, const char *end)
{
    const char *line_end = memchr(at, '\n', (size_t)(end - at));

    return line_end ? line_end + 1 : end;
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Moves `at` along its line by up to `count` characters, but not past `limit`. Gives how many. */
static int64_t skip_characters(const char **at, const char *limit, const char *end, int64_t count)
{
    int64_t skipped = 0;

    for (; skipped < count && *at < limit && **at != '\n'; skipped++)
        for (++*at; *at < end && continues_character(**at);)
            ++*at;
    return skipped;
}

const struct problem *excerpt_take(const void *ctx, struct bytes text, struct position from,
                                   int64_t limit, struct excerpt *excerpt)
{
    struct position next = {from.line > 1 ? from.line : 1, 1};
    const char *end = text.data + text.length;
    const char *start = NULL;

    *excerpt = (struct excerpt){0};
    for (const char *at = text.data; at < end; at = line_after(at, end))
        if (++excerpt->lines == next.line)
            start = at;
    if (!start)
        return problem_new(ctx, PROBLEM_INVALID, "no_such_line",
                           "The file has only %" PRId64 " lines.", excerpt->lines);
    if (from.column > 1)
        next.column += skip_characters(&start, end, end, from.column - 1);

    const char *stop = start;

    for (int64_t taken = 0; stop < end && (limit <= 0 || taken < limit) &&
                            line_after(stop, end) - start <= EXCERPT_BYTES;
         taken++) {
        stop = line_after(stop, end);
        next = (struct position){next.line + 1, 1};
    }
    if (stop == start && stop < end)
        next.column += skip_characters(&stop, start + EXCERPT_BYTES, end, INT64_MAX);
    excerpt->text = (struct bytes){start, (size_t)(stop - start)};
    if (stop < end)
        excerpt->next = next;
    return NULL;
}
