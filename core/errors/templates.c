#include "core/errors/templates.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/errors/hash.h"
#include "core/errors/shape.h"
#include "core/errors/vocabulary.h"

/* How many shared words it takes to believe that words which differ are a name. */
enum {
    COST_LIKELY = 1,
    COST_POSSIBLE = 3,
    COST_REMOTE = 8,
    COST_NEVER = 10000,
};

enum {
    LONGEST_GAP = 3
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

/* Takes the first token off `at`. At the end of the text, it is empty. */
static struct token next_token(const char **at)
{
    struct bytes whole = {*at, strcspn(*at, " ")};
    struct bytes word = whole;

    *at += whole.length + (whole.data[whole.length] == ' ');
    for (; word.length && is_edge(*word.data); word.length--)
        word.data++;
    while (word.length && is_edge(word.data[word.length - 1]))
        word.length--;
    return (struct token){whole, word};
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

static struct bytes singular_of(struct bytes word)
{
    word.length -= word.length > 3 && word.data[word.length - 1] == 's';
    return word;
}

int64_t template_family(const char *shape)
{
    struct bytes before = bytes_of("");
    int64_t family = 0;

    for (enum cue cue = CUE_NONE; *shape;) {
        struct bytes word = next_token(&shape).word;

        if (word_is_fixed(word, cue))
            family = hash_bytes(family, singular_of(word));
        cue = word_cue_of(before, word);
        before = word;
    }
    return family;
}

int64_t template_sketch(const char *shape)
{
    uint64_t sketch = 0;

    while (*shape) {
        struct token token = next_token(&shape);

        if (!is_wildcard(token))
            sketch |= UINT64_C(1) << hash_bytes(0, singular_of(token.word)) % 63;
    }
    return (int64_t)sketch;
}

/* A word that the template lacks may fill a wildcard, so it counts for less. */
int sketch_distance(int64_t template, int64_t shape)
{
    return 2 * __builtin_popcountll((uint64_t)(template & ~shape)) +
           __builtin_popcountll((uint64_t)(shape & ~template));
}

/* One side of the tokens that lie between two shared words. */
struct gap {
    struct token tokens[LONGEST_GAP];
    size_t count;
    const char *rest;
};

static struct gap gap_of(const char *at, size_t count)
{
    struct gap gap = {0};

    while (gap.count < count && *at)
        gap.tokens[gap.count++] = next_token(&at);
    gap.rest = at;
    return gap;
}

/* A walk along a template and a shape, side by side. */
struct walk {
    const char *ours;
    const char *theirs;
    struct token earlier;
    struct token previous; /* the last shared word */
    int support;           /* shared words, less the costs of the gaps */
    int distance;
    struct buffer *wider; /* may be NULL */
};

/* After a number, "item" and "items" are one word. */
static bool start_alike(const char *ours, const char *theirs, bool after_gap)
{
    bool ours_ended = !*ours;
    bool theirs_ended = !*theirs;
    struct token a = next_token(&ours);
    struct token b = next_token(&theirs);

    if (ours_ended || theirs_ended)
        return ours_ended && theirs_ended;
    return !is_wildcard(a) &&
           (after_gap ? same(singular_of(a.word), singular_of(b.word)) : same(a.word, b.word));
}

static bool is_all_wildcards(const struct gap *gap)
{
    for (size_t i = 0; i < gap->count; i++)
        if (!is_wildcard(gap->tokens[i]))
            return false;
    return true;
}

/* Whether the first word ends a phrase, and so is not the label of a value that follows. */
static bool stands_alone(const struct gap *gap)
{
    struct bytes closing = closing_of(gap->tokens[0]);

    return gap->count == 1 || (closing.length && *closing.data != ':');
}

/* As in "curl (7.88)", and unlike a word that only says what a number is: "slot 7". */
static bool is_annotated(const struct gap *gap, size_t index)
{
    return index + 1 < gap->count && is_wildcard(gap->tokens[index + 1]) &&
           opening_of(gap->tokens[index + 1]).length;
}

/* Whether the gap is one word, and a new phrase follows: "(for) bob from". */
static bool is_whole_phrase(const struct gap *gap)
{
    const char *rest = gap->rest;
    struct token next = next_token(&rest);

    return gap->count == 1 && next.whole.length &&
           (opening_of(next).length || word_is_fixed(next.word, CUE_STRONG));
}

static bool is_capitalised(struct token token)
{
    return token.word.length > 1 && isupper((unsigned char)token.word.data[0]) &&
           !isupper((unsigned char)token.word.data[1]);
}

/* A word that we know is taken for a name only where its place and the other side both say so. */
static int cost_of_known_word(const struct gap *gap, const struct gap *other, enum cue cue,
                              enum word_class class)
{
    bool is_bracketed = opening_of(gap->tokens[0]).length && closing_of(gap->tokens[0]).length;

    if (is_all_wildcards(other) && is_annotated(gap, 0))
        return COST_LIKELY;
    /* As in "user deploy 10.0.0.1". */
    if (gap->count == 2 && cue == CUE_STRONG && is_wildcard(gap->tokens[1]) &&
        is_all_wildcards(other))
        return COST_POSSIBLE;
    if (gap->count > 1)
        return COST_NEVER;
    if (class == WORD_TERM && (cue == CUE_STRONG || is_all_wildcards(other)))
        return COST_LIKELY;
    if (is_all_wildcards(other) &&
        (cue >= CUE_OWNER || is_bracketed || (cue > CUE_NONE && *gap->rest)))
        return COST_POSSIBLE;
    if (other->count > 1)
        return COST_NEVER;

    enum word_class others = word_class_of(other->tokens[0].word);
    bool are_nouns = class == WORD_TERM && others <= WORD_TERM;

    if (cue >= CUE_OWNER && is_whole_phrase(gap) &&
        (cue == CUE_STRONG ? others != WORD_TELLING
                           : are_nouns && (others < WORD_TERM || cue == CUE_KIND)))
        return COST_POSSIBLE;
    if (!are_nouns || cue <= CUE_NONE)
        return COST_NEVER;
    /* As in "Service [search] is up" and "exited: search (status 1)". */
    return is_bracketed || *gap->rest == '(' ? COST_POSSIBLE : COST_REMOTE;
}

static int cost_of_word(const struct gap *gap, size_t index, const struct gap *other, enum cue cue)
{
    struct token token = gap->tokens[index];
    enum word_class class = word_class_of(token.word);
    bool meets_wildcard = is_all_wildcards(other);
    bool is_cued = !index && (cue == CUE_STRONG || (cue > CUE_NONE && stands_alone(gap)));

    if (word_is_fixed(token.word, index ? CUE_NONE : cue) || (cue == CUE_VERB && !index))
        return COST_NEVER;
    /* A word after a number says what was counted, unless it is an aside in brackets. */
    if (index && is_wildcard(gap->tokens[index - 1]))
        return opening_of(token).length ? COST_POSSIBLE : COST_NEVER;
    if (class >= WORD_TERM)
        return index ? COST_NEVER : cost_of_known_word(gap, other, cue, class);
    if ((meets_wildcard && gap->count == 1) || class == WORD_COMPOUND)
        return COST_LIKELY;
    /* A plural before such a number is what was counted: "too many lines (90)". */
    if (is_annotated(gap, index) && (meets_wildcard || same(singular_of(token.word), token.word)))
        return COST_LIKELY;
    if (is_cued || (cue > CUE_NONE && isupper((unsigned char)*token.word.data)))
        return COST_LIKELY;
    /* As in "Jan de Vries". */
    if (class == WORD_UNKNOWN && is_capitalised(gap->tokens[0]) &&
        is_capitalised(gap->tokens[gap->count - 1]))
        return COST_POSSIBLE;
    return class == WORD_UNKNOWN && gap->count == 1 ? COST_POSSIBLE : COST_NEVER;
}

static int cost_of_side(const struct gap *gap, const struct gap *other, enum cue cue)
{
    int cost = 0;

    for (size_t i = 0; i < gap->count && cost < COST_NEVER; i++) {
        int own = is_wildcard(gap->tokens[i]) ? 0 : cost_of_word(gap, i, other, cue);

        cost = own > cost ? own : cost;
    }
    return cost;
}

static enum cue cue_before(const struct walk *walk, const struct gap *gap)
{
    enum cue cue = word_cue_of(walk->earlier.word, walk->previous.word);
    bool is_set_apart =
        opening_of(gap->tokens[0]).length || same(closing_of(walk->previous), bytes_of(":"));

    return cue <= CUE_NONE && is_set_apart ? CUE_WEAK : cue;
}

static void write_token(struct buffer *text, struct bytes opening, struct bytes word,
                        struct bytes closing)
{
    struct bytes parts[] = {bytes_of(text && text->length ? " " : ""), opening, word, closing};

    for (size_t i = 0; text && i < COUNT(parts); i++)
        buffer_add(text, parts[i].data, parts[i].length);
}

static void cross(struct walk *walk, const struct gap *ours, const struct gap *theirs)
{
    int our_cost = cost_of_side(ours, theirs, cue_before(walk, ours));
    int their_cost = cost_of_side(theirs, ours, cue_before(walk, theirs));
    size_t kept = our_cost ? 1 : ours->count;

    walk->support -= our_cost > their_cost ? our_cost : their_cost;
    walk->distance += our_cost > 0;
    walk->ours = ours->rest;
    walk->theirs = theirs->rest;
    for (size_t i = 0; i < kept; i++)
        write_token(walk->wider, opening_of(ours->tokens[i]), bytes_of(WILDCARD),
                    kept == ours->count ? closing_of(ours->tokens[i]) : bytes_of(""));
}

/* Crosses the shortest gap after which the two agree again. */
static bool cross_gap(struct walk *walk)
{
    for (size_t total = 2; total <= (size_t)LONGEST_GAP * 2; total++) {
        for (size_t count = 1; count < total && count <= LONGEST_GAP; count++) {
            if (total - count > LONGEST_GAP)
                continue;

            struct gap ours = gap_of(walk->ours, count);
            struct gap theirs = gap_of(walk->theirs, total - count);

            if (ours.count && theirs.count && start_alike(ours.rest, theirs.rest, true)) {
                cross(walk, &ours, &theirs);
                return true;
            }
        }
    }
    return false;
}

/* More wildcards can stand in a row than a gap holds. */
static bool start_with_wildcards(const char *ours, const char *theirs)
{
    return is_wildcard(next_token(&ours)) && is_wildcard(next_token(&theirs));
}

static int walk_along(const char *template, const char *shape, struct buffer *wider)
{
    struct token none = {bytes_of(""), bytes_of("")};
    struct walk walk = {template, shape, none, none, 0, 0, wider};

    while (*walk.ours || *walk.theirs) {
        if (!start_alike(walk.ours, walk.theirs, false) && !cross_gap(&walk) &&
            !start_with_wildcards(walk.ours, walk.theirs))
            return TEMPLATE_UNLIKE;
        if (walk.support < -COST_NEVER / 2)
            return TEMPLATE_UNLIKE;
        if (*walk.ours) {
            struct token shared = next_token(&walk.ours);

            write_token(wider, opening_of(shared), shared.word, closing_of(shared));
            walk.earlier = walk.previous;
            walk.previous = next_token(&walk.theirs);
            walk.support += shared.word.length > 1;
        }
    }
    return walk.support < 0 ? TEMPLATE_UNLIKE : walk.distance;
}

int template_distance(const char *template, const char *shape)
{
    return walk_along(template, shape, NULL);
}

const char *template_widen(const void *ctx, const char *template, const char *shape)
{
    struct buffer wider = {.ctx = ctx};

    walk_along(template, shape, &wider);
    return buffer_text(&wider);
}
