#include "core/errors/search.h"

#include <stdlib.h>
#include <string.h>

#include "core/errors/hash.h"
#include "sql/store.h"

enum {
    MAX_WORDS_LENGTH = 1000
};

/* Stored, as the seeds of hashes. */
enum facet {
    FACET_LEVEL,
    FACET_SOURCE,
    FACET_ENVIRONMENT,
    FACET_RELEASE,
    FACET_TRACE,
};

/* A word of 13 letters and digits, which no real text holds. */
static void add_word(struct buffer *words, int64_t number)
{
    char word[14];

    for (size_t i = 0; i < sizeof(word) - 1; i++, number >>= 5)
        word[i] = "zyxwvutsrqponmlkjihgfedcba987654"[number & 31];
    word[sizeof(word) - 1] = ' ';
    buffer_add(words, word, sizeof(word));
}

static void add_facet(struct buffer *words, enum facet facet, const char *value)
{
    if (value && *value)
        add_word(words, hash_text(facet, value));
}

static int compare_ids(const void *a, const void *b)
{
    int64_t left = ((const struct error *)a)->id;
    int64_t right = ((const struct error *)b)->id;

    return (left > right) - (left < right);
}

static void run_for_each(struct scope *scope, enum query query, struct errors errors)
{
    struct buffer facets = {.ctx = scope};

    if (errors.count)
        qsort(errors.items, errors.count, sizeof(*errors.items), compare_ids);
    for (size_t i = 0; i < errors.count; i++) {
        const struct error *error = &errors.items[i];

        facets.length = 0;
        add_word(&facets, error->group_id);
        add_facet(&facets, FACET_LEVEL, level_name(error->level));
        add_facet(&facets, FACET_SOURCE, error->source);
        add_facet(&facets, FACET_ENVIRONMENT, error->environment);
        add_facet(&facets, FACET_RELEASE, error->release);
        add_facet(&facets, FACET_TRACE, error->trace_id);
        store_run(scope, query,
                  IN(error->id, error->message, error->stack, error->context, facets.data));
    }
}

void search_add(struct scope *scope, struct errors errors)
{
    run_for_each(scope, Q_error_search_add, errors);
}

void search_remove(struct scope *scope, struct errors errors)
{
    run_for_each(scope, Q_error_search_remove, errors);
}

/* Each word or phrase goes in quotes, so that none is read as FTS5's own syntax. */
static void add_phrases(struct buffer *query, const char *words)
{
    for (bool quoted = false; *words; words += *words != '\0') {
        size_t length = strcspn(words, quoted ? "\"" : "\" \t\r\n");

        if (length)
            buffer_add_format(query, "\"%.*s\" ", (int)length, words);
        words += length;
        quoted ^= *words == '"';
    }
}

static void add_levels(struct buffer *query, int64_t levels)
{
    const char *joint = query->length ? "AND (" : "(";

    for (int64_t level = 0; level < LEVEL_COUNT; level++) {
        if (levels >> level & 1) {
            buffer_add_text(query, joint);
            add_facet(query, FACET_LEVEL, level_name(level));
            joint = "OR ";
        }
    }
    buffer_add_text(query, ")");
}

const struct problem *search_query(const void *ctx, const struct error_filter *filter,
                                   const char **query)
{
    struct buffer text = {.ctx = ctx};

    if (filter->words && strlen(filter->words) > MAX_WORDS_LENGTH)
        return problem_new(ctx, PROBLEM_INVALID, "search_too_long",
                           "A search takes at most %d bytes. Use fewer words.", MAX_WORDS_LENGTH);
    add_phrases(&text, filter->words ? filter->words : "");
    if (filter->group_id)
        add_word(&text, filter->group_id);
    add_facet(&text, FACET_SOURCE, filter->source);
    add_facet(&text, FACET_ENVIRONMENT, filter->environment);
    add_facet(&text, FACET_RELEASE, filter->release);
    add_facet(&text, FACET_TRACE, filter->trace_id);
    if (filter->levels)
        add_levels(&text, filter->levels);
    *query = text.length ? text.data : NULL;
    return NULL;
}
