#include "core/errors/vocabulary.h"

#include <ctype.h>
#include <string.h>

#include "core/errors/pattern.h"

enum {
    LONGEST_WORD = 20
};

static const char joining_words[] =
    " a an the and or but not no none nor never of in on off at to from by for with without into"
    " out up down over under before after while until since as is are was were be been has have"
    " had do does did can cannot can't could couldn't will won't would should must may all any"
    " some too only already still again now this that it its if when than then via yes true"
    " false ";

static const char actions_and_qualities[] =
    " abort accept acquire active add alive allocate allow append apply assign attach available"
    " backward bad begin bind block broken build built busy call cancel change check clean clear"
    " close commit compile complete conflict connect convert copy corrupt crash create critical"
    " current dead deadlock debug decode decrypt delete deny deploy detach disable discard"
    " disconnect done download drain drop dump duplicate dynamic early emit empty enable encode"
    " encrypt end enter error evict exception execute exit expire export external extract fail"
    " failure fast fatal fetch few find finish first flush forbidden forward found free full get"
    " global gone good got grant hard healthy hide high hit idle ignore illegal import inactive"
    " inbound incomplete info init initialize insert install internal invalid kept kill large"
    " last late launch leave left less list listen load local lock login logout long lost low"
    " lower made many max maximum merge migrate min minimum mismatch miss modify more mount move"
    " new next normal offline ok old online open outbound overflow panic parse partial patch"
    " pause post prepare previous primary print private prune public publish pull purge push put"
    " raise ran read ready receive recover refresh register reject release reload remote remove"
    " rename render renew repair replace reserve reset resize resolve restart restore resume"
    " retry revoke right rollback rotate run safe save scan schedule secondary seek select send"
    " sent set short show shrink shutdown skip sleep slow small soft split stale start static"
    " stop submit subscribe success successful successfully suspend swap sync timeout took"
    " truncate try unable unavailable underflow unhealthy unknown unlock unmount unreachable"
    " unsafe update upgrade upload upper use valid validate verify wait wake warning watch write"
    " written ";

static const char terms[] =
    " account address agent api app application argument array attribute audio auth backend"
    " backup batch battery billing bit board body boolean broker bucket buffer bus byte cache"
    " card cart catalog certificate channel checkout checksum child chunk class client clock"
    " cluster code column command config console container content context controller cookie"
    " core count coupon cpu credential cursor customer daemon data database date db descriptor"
    " device directory disk dns document domain driver edge elasticsearch email endpoint engine"
    " entry event fan field file filesystem folder format frame frontend function gateway gpu"
    " graph group handler handshake hardware hash header heap height host http https id image"
    " index inode input instance integer interface interval inventory invoice item job json"
    " kafka kernel key label layer ldap leader lease length level library limit line link"
    " listener log loop machine mail manager map mask master member memcached memory message"
    " metadata method metric mode model module mongo mongodb mouse mysql name network node null"
    " number object offset order output owner packet page parameter parent password path payload"
    " payment peer permission phone pipe plugin pod pointer policy pool port postgres postgresql"
    " power price printer priority process product profile property protocol proxy publickey"
    " query queue quota rabbitmq range rate reader receiver record redis refund region replica"
    " reply report request resource response result role route row rule runtime scheduler schema"
    " screen search secret sector sender sensor server service session shard shipment signal"
    " signature signup size slot smtp snapshot socket software source space speed sql ssl stack"
    " stage state status step storage store stream string stripe syntax system table target task"
    " tcp temperature template text thread time timer timestamp tls token topic tree type udp"
    " unit upstream url user value version video view voltage volume webhook weight"
    " width window worker writer xml zone ";

static const char strong_cues[] = " user username account login customer tenant host hostname "
                                  "named called org organization package ";
static const char kind_cues[] = " project team queue topic table bucket job pod group module zone "
                                "database service channel volume namespace container repository ";
static const char owner_cues[] = " for by from as ";
static const char verb_cues[] = " cannot can't couldn't won't didn't must should will ";
static const char before_not[] = " can could did does do will would must should may ";
static const char before_to[] = " failed fail unable able trying attempting attempt need about "
                                "refusing refused going ";
static const char weak_cues[] = " = on to node server client key file device ";

/* Codes and the names of exceptions; words that hold a value; verbs by their endings. */
static struct pattern grammar_forms = {
    .source = "^(?:[^A-Za-z\\x80-\\xff<]*+$|[A-Za-z-]{3,}"
              "(?:ed|ing)$)|(?:Error|Exception|[A-Z][A-Z_]{3})$|=|\\(\\)|\\.\\.<"};
static struct pattern term_forms = {
    .source =
        "^[A-Za-z]{3,}(?:[ts]ions?|ments?|ness|ity|[ai]ble|[ae]nces?|ize|ify|ive|ful|ous|lly)$"};
/* Classes with their packages, and files. */
static struct pattern qualified_forms = {
    .source = "^[\\w$]++(?:\\.[\\w$]++){2,}+(?:\\(<\\*>)?$|^[a-z_-]++\\.[a-z]{3}$"};
static struct pattern identifier_forms = {
    .source = "[a-z][A-Z]|[a-z]_[a-z]|::|[a-z]\\.[a-z]|\\w[[(][a-z]"};
static struct pattern compound_forms = {.source = "\\w[:/-]\\w|<\\*>"};

static bool is_listed(const char *list, struct bytes word)
{
    char padded[LONGEST_WORD + 3] = " ";

    if (!word.length || word.length > LONGEST_WORD)
        return false;
    for (size_t i = 0; i < word.length; i++)
        padded[i + 1] = (char)tolower((unsigned char)word.data[i]);
    padded[word.length + 1] = ' ';
    return strstr(list, padded);
}

static bool is_listed_or_plural(const char *list, struct bytes word)
{
    return is_listed(list, word) || (word.length > 3 && word.data[word.length - 1] == 's' &&
                                     is_listed(list, (struct bytes){word.data, word.length - 1}));
}

bool word_is_fixed(struct bytes word, enum cue cue)
{
    return is_listed(joining_words, word) ||
           (cue != CUE_STRONG && pattern_find(&grammar_forms, word, NULL) &&
            !is_listed(terms, word));
}

enum word_class word_class_of(struct bytes word)
{
    if (is_listed_or_plural(terms, word))
        return WORD_TERM;
    if (is_listed_or_plural(actions_and_qualities, word) || word_is_fixed(word, CUE_NONE))
        return WORD_TELLING;
    if (pattern_find(&term_forms, word, NULL))
        return WORD_TERM;
    if (pattern_find(&qualified_forms, word, NULL))
        return WORD_UNKNOWN;
    if (pattern_find(&identifier_forms, word, NULL))
        return WORD_IDENTIFIER;
    return pattern_find(&compound_forms, word, NULL) ? WORD_COMPOUND : WORD_UNKNOWN;
}

enum cue word_cue_of(struct bytes before, struct bytes word)
{
    if (is_listed_or_plural(strong_cues, word))
        return is_listed(strong_cues, before) ? CUE_NONE : CUE_STRONG;
    if (is_listed(verb_cues, word) || (is_listed(" not ", word) && is_listed(before_not, before)) ||
        (is_listed(" to ", word) && is_listed(before_to, before)))
        return CUE_VERB;
    if (is_listed_or_plural(kind_cues, word))
        return CUE_KIND;
    if (is_listed(owner_cues, word))
        return CUE_OWNER;
    return is_listed_or_plural(weak_cues, word) ? CUE_WEAK : CUE_NONE;
}
