#include "core/errors/templates.h"

#include <stdbool.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/errors/hash.h"
#include "core/errors/shape.h"
#include "core/errors/vocabulary.h"

enum {
    /* How many shared words it takes to believe that one word which differs is a name. */
    SUPPORT_AFTER_CUE = 1,
    SUPPORT_OTHERWISE = 3,
};

/* A word, with the punctuation around it set apart. */
struct token {
    struct bytes whole;
    struct bytes word;
};

static bool is_edge(char character)
{
    return strchr("()[]{}\"',.:;!?", character);
}

static bool next_token(const char **at, struct token *token)
{
    struct bytes word = {*at, strcspn(*at, " ")};

    if (!**at)
        return false;
    *at += word.length + (word.data[word.length] == ' ');
    token->whole = word;
    for (; word.length && is_edge(*word.data); word.length--)
        word.data++;
    while (word.length && is_edge(word.data[word.length - 1]))
        word.length--;
    token->word = word;
    return true;
}

static bool same(struct bytes a, struct bytes b)
{
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

static bool is_wildcard(struct token token)
{
    return same(token.word, bytes_of(WILDCARD));
}

static struct bytes opening_of(struct token token)
{
    return (struct bytes){token.whole.data, (size_t)(token.word.data - token.whole.data)};
}

static struct bytes closing_of(struct token token)
{
    return (struct bytes){token.word.data + token.word.length,
                          token.whole.length - token.word.length - opening_of(token).length};
}

/* After a number, "item" and "items" are one word. */
static struct bytes stem_of(struct token token, struct token previous)
{
    struct bytes word = token.word;

    word.length -= is_wildcard(previous) && word.length > 3 && word.data[word.length - 1] == 's';
    return word;
}

int64_t template_family(const char *shape)
{
    struct token token;
    int64_t family = 0;

    while (next_token(&shape, &token)) {
        struct bytes word = token.word;

        word.length -= word.length > 3 && word.data[word.length - 1] == 's';
        if (word_class_of(token.word) != WORD_GRAMMAR)
            word.length = 0;
        family = hash_bytes(hash_bytes(family, closing_of(token)), word);
    }
    return family;
}

static bool may_be_name(struct token token, enum cue cue)
{
    if (is_wildcard(token))
        return true;

    enum word_class class = word_class_of(token.word);

    return class == WORD_UNKNOWN || (class == WORD_TERM && cue == CUE_STRONG) ||
           (class == WORD_IDENTIFIER && cue != CUE_NONE);
}

static enum cue cue_before(struct token token, struct token previous)
{
    enum cue cue = word_cue_of(previous.word);
    bool is_set_off = opening_of(token).length || same(closing_of(previous), bytes_of(":"));

    return cue == CUE_NONE && is_set_off ? CUE_WEAK : cue;
}

int template_distance(const char *template, const char *shape)
{
    struct token previous = {bytes_of(""), bytes_of("")};
    struct token ours;
    struct token theirs;
    int support = 0;
    int distance = 0;

    for (; next_token(&template, &ours); previous = theirs) {
        if (!next_token(&shape, &theirs))
            return TEMPLATE_UNLIKE;
        if (same(stem_of(ours, previous), stem_of(theirs, previous))) {
            support += ours.word.length && !is_wildcard(ours);
            continue;
        }

        enum cue cue = cue_before(theirs, previous);

        if (!may_be_name(ours, cue) || !may_be_name(theirs, cue))
            return TEMPLATE_UNLIKE;
        distance += !is_wildcard(ours);
        support -= cue != CUE_NONE || is_wildcard(ours) || is_wildcard(theirs) ? SUPPORT_AFTER_CUE
                                                                               : SUPPORT_OTHERWISE;
    }
    return *shape || support < 0 ? TEMPLATE_UNLIKE : distance;
}

const char *template_widen(const void *ctx, const char *template, const char *shape)
{
    struct token previous = {bytes_of(""), bytes_of("")};
    struct buffer wider = {.ctx = ctx};
    struct token ours;
    struct token theirs;

    for (; next_token(&template, &ours) && next_token(&shape, &theirs); previous = theirs) {
        bool alike = same(stem_of(ours, previous), stem_of(theirs, previous));
        struct bytes parts[] = {opening_of(ours), alike ? ours.word : bytes_of(WILDCARD),
                                closing_of(ours), bytes_of(*template ? " " : "")};

        for (size_t i = 0; i < COUNT(parts); i++)
            buffer_add(&wider, parts[i].data, parts[i].length);
    }
    return buffer_text(&wider);
}
