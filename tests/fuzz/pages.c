/* The preparation of pages, stylesheets and scripts, and the scanners under it. */
#include "core/preview/prepare.h"
#include "core/preview/references.h"
#include "core/preview/span.h"
#include "tests/fuzz/fuzz.h"

/* `state` is what has not been passed yet, so references can neither overlap nor go back. */
static void check_reference(void *state, struct bytes url, enum reference_kind kind)
{
    struct bytes *rest = state;

    (void)kind;
    HOLDS(url.length && url.data >= rest->data && span_end(url) <= span_end(*rest));
    *rest = span_between(span_end(url), span_end(*rest));
}

static size_t count_breaks(struct bytes text)
{
    size_t count = 0;

    for (const char *end = "\r\n"; *end; end++)
        for (const char *at = text.data; (at = memchr(at, *end, (size_t)(span_end(text) - at)));
             at++)
            count++;
    return count;
}

static void check_prepared(struct bytes source, struct bytes prepared)
{
    HOLDS(count_breaks(prepared) == count_breaks(source));
    HOLDS(!utf8_is_valid(source) || utf8_is_valid(prepared));
}

/* The runtime comes before all of the page's content, and the page's tags stay as they were. */
static void check_tags(const void *ctx, struct bytes source, struct bytes prepared)
{
    const char *head = markup_head_start(source);
    struct markup before = {.rest = span_between(head, span_end(source))};
    struct markup after = {.rest = prepared};
    struct tag old, new;

    HOLDS(same_bytes(span_take(&after.rest, (size_t)(head - source.data)),
                     span_between(source.data, head)));
    if (span_skip(&after.rest, "<meta charset="))
        span_skip_past(&after.rest, ">");
    HOLDS(span_starts(after.rest, "<script data-settings=\""));
    span_skip_past(&after.rest, "saferoom-runtime</script>");
    if (span_holds(after.rest, prepare_bundle(ctx, "indexeddb")))
        span_skip_past(&after.rest, "saferoom-indexeddb</script>");
    while (markup_next_tag(&before, &old)) {
        HOLDS(markup_next_tag(&after, &new) && same_bytes(old.name, new.name));
        HOLDS(span_is(old.name, "style") || same_bytes(old.text, new.text));
    }
    HOLDS(!markup_next_tag(&after, &new));
}

static void fuzz_page(struct scope *scope, struct bytes input, const struct preparation *how)
{
    struct bytes source = prepare_encoding(scope, input), rest = source;
    struct bytes prepared = prepare_page(scope, input, how);
    struct markup markup = {.rest = source};

    for (struct tag tag; markup_next_tag(&markup, &tag);)
        references_in_tag(&tag, &(struct reference_reader){check_reference, &rest});
    check_prepared(source, prepared);
    check_tags(scope, source, prepared);
}

static void fuzz_stylesheet(struct scope *scope, struct bytes input, const struct preparation *how)
{
    struct bytes source = prepare_encoding(scope, input), rest = source;

    references_in_css(source, &(struct reference_reader){check_reference, &rest});
    check_prepared(source, prepare_stylesheet(scope, input, how));
}

static void fuzz_script(struct scope *scope, struct bytes input, const struct preparation *how)
{
    struct bytes prepared = prepare_script(scope, input, how), rest = input;

    references_in_module(input, &(struct reference_reader){check_reference, &rest});
    HOLDS(same_bytes(span_take(&prepared, input.length), input));
}

void fuzz_pages(struct scope *scope, struct bytes input)
{
    size_t kind = take_choice(&input, 4);
    struct preparation how = {.is_port = kind != 0, .depth = take_choice(&input, 3)};

    (kind < 2 ? fuzz_page : kind == 2 ? fuzz_stylesheet : fuzz_script)(scope, input, &how);
}
