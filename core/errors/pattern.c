#include "core/errors/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <assert.h>
#include <pcre2.h>
#include <stdatomic.h>

#include "core/base/memory.h"

static pcre2_code *code_of(struct pattern *pattern)
{
    void *kept = pattern->code;
    PCRE2_SIZE offset;
    int error;

    if (kept)
        return kept;

    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern->source, PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);

    assert(code);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    if (atomic_compare_exchange_strong(&pattern->code, &kept, code))
        return code;
    pcre2_code_free(code);
    return kept;
}

/* Returns PCRE2's status, which is negative unless `found` was set. */
static int match(struct pattern *pattern, struct bytes text, size_t from, struct bytes *found)
{
    pcre2_match_data *data = must(pcre2_match_data_create(1, NULL));
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);
    int status =
        pcre2_match(code_of(pattern), (PCRE2_SPTR)text.data, text.length, from, 0, data, NULL);

    if (status >= 0 && found)
        *found = (struct bytes){text.data + ends[0], ends[1] - ends[0]};
    pcre2_match_data_free(data);
    return status;
}

bool pattern_find(struct pattern *pattern, struct bytes text, struct bytes *found)
{
    return match(pattern, text, 0, found) >= 0;
}

const char *pattern_rewrite(const void *ctx, struct pattern *pattern, const char *text,
                            pattern_rewriter *rewrite, const void *state)
{
    if (!text)
        return NULL;

    struct bytes whole = bytes_of(text);
    struct buffer result = {.ctx = ctx};
    struct bytes found;
    size_t copied = 0;

    for (size_t from = 0; from < whole.length;) {
        int status = match(pattern, whole, from, &found);

        if (status == PCRE2_ERROR_NOMATCH)
            break;
        if (status < 0)
            return NULL;

        const char *replacement = found.length ? rewrite(ctx, found, state) : NULL;
        size_t start = (size_t)(found.data - text);

        from = start + (found.length ? found.length : 1);
        if (replacement) {
            buffer_add(&result, text + copied, start - copied);
            buffer_add_text(&result, replacement);
            copied = from;
        }
    }
    if (!copied)
        return text;
    buffer_add(&result, text + copied, whole.length - copied);
    return buffer_text(&result);
}

static const char *give_state(const void *ctx, struct bytes found, const void *state)
{
    (void)ctx;
    (void)found;
    return state;
}

const char *pattern_replace(const void *ctx, struct pattern *pattern, const char *text,
                            const char *replacement)
{
    return pattern_rewrite(ctx, pattern, text, give_state, replacement);
}
