#include "core/errors/vocabulary.h"

#include <ctype.h>
#include <string.h>

#include "core/errors/pattern.h"

enum {
    LONGEST_WORD = 20
};

static const char grammar[] =
    " a an the and or but not no none nor never of in on off at to from by for with without into "
    "out"
    " up down over under before after while until since as is are was were be been has have had do"
    " does did can cannot can't could couldn't will won't would should must may all any some too"
    " more less many few only already still again now this that it its if when than then via yes"
    " abort accept acquire add allocate allow apply attach begin bind block cancel check clean "
    "clear"
    " close commit compile connect copy create decode decrypt delete deny detach disable disconnect"
    " download drop enable encode encrypt end enter execute exit export fail fetch find finish "
    "flush"
    " get import init initialize insert install kill leave list listen load lock login logout mount"
    " move open parse patch pause post publish pull push put read receive refresh register reject"
    " release reload remove rename render reset resolve restart restore resume retry rollback run"
    " save send set show hide shutdown sleep start stop subscribe sync unlock unmount update upload"
    " validate verify wait wake write sent got found lost done made built left kept ran took gone"
    " written broken unknown invalid valid bad good ok illegal empty full new old high low large"
    " small long short slow fast late stale busy idle ready alive dead active inactive online"
    " offline healthy unhealthy available unavailable unreachable unable corrupt duplicate "
    "forbidden"
    " success successful successfully failure error exception warning fatal critical info debug"
    " timeout complete incomplete hit miss mismatch conflict overflow underflow panic crash "
    "deadlock"
    " first last next min max minimum maximum internal external inbound outbound primary "
    "secondary ";

static const char terms[] =
    " account address agent api app application argument array attribute auth backend backup batch"
    " billing body boolean broker bucket buffer bus cache card cart catalog certificate channel"
    " checkout checksum class client cluster code column command config container content cookie"
    " core count coupon cpu credential customer data database date db device directory disk dns"
    " document domain driver elasticsearch email endpoint entry event fan field file filesystem"
    " folder format frontend function gateway gpu group handler handshake header heap host http "
    "https"
    " id image index input instance integer interface inventory invoice item job json kafka kernel"
    " key ldap length limit link log mail manager master memcached memory message metadata method"
    " metric mode model module mongo mongodb mysql name network node null number object order "
    "output"
    " packet page parameter password path payload payment permission phone pipe plugin pod policy"
    " pool port postgres postgresql power price process product profile property protocol proxy"
    " publickey query queue quota rabbitmq rate record redis refund replica reply report request"
    " resource response result role route row rule scheduler schema screen search secret server"
    " service session shipment signal signature signup size smtp snapshot socket source space sql"
    " ssl stack state status storage store stream string stripe syntax system table target task tcp"
    " temperature template thread time timer tls token topic type udp undefined upstream url user"
    " value version view voltage volume webhook window worker xml ";

static const char strong_cues[] = " user username account login customer tenant host hostname "
                                  "named called org organization package ";
static const char weak_cues[] = " for from by as on to node server client project team queue topic"
                                " table bucket job key file service pod device group ";

/* Codes and the names of exceptions; words that hold a value; verbs by their endings. */
static struct pattern grammar_forms = {
    .source = "^(?:[^A-Za-z\\x80-\\xff<]*+$|[A-Za-z-]{3,}"
              "(?:ed|ing)$)|(?:Error|Exception|[A-Z][A-Z_]{3})$|=|\\(\\)"};
static struct pattern term_forms = {.source = "^[A-Za-z]{3,}(?:[ts]ions?|ments?|ness|ity|able)$"};
static struct pattern identifier_forms = {.source = "[a-z][A-Z]|[a-z]_[a-z]|::|[a-z]\\.[a-z]"};
static struct pattern compound_forms = {.source = "\\w[:-]\\w|<\\*>"};

static bool is_listed(const char *list, struct bytes word)
{
    char padded[LONGEST_WORD + 3] = " ";

    if (!word.length || word.length > LONGEST_WORD)
        return false;
    for (size_t i = 0; i < word.length; i++)
        padded[i + 1] = (char)tolower((unsigned char)word.data[i]);
    padded[word.length + 1] = ' ';
    if (strstr(list, padded))
        return true;
    return word.length > 3 && word.data[word.length - 1] == 's' &&
           is_listed(list, (struct bytes){word.data, word.length - 1});
}

enum word_class word_class_of(struct bytes word)
{
    if (is_listed(terms, word))
        return WORD_TERM;
    if (is_listed(grammar, word) || pattern_find(&grammar_forms, word, NULL))
        return WORD_GRAMMAR;
    if (pattern_find(&term_forms, word, NULL))
        return WORD_TERM;
    if (pattern_find(&identifier_forms, word, NULL))
        return WORD_IDENTIFIER;
    return pattern_find(&compound_forms, word, NULL) ? WORD_COMPOUND : WORD_UNKNOWN;
}

enum cue word_cue_of(struct bytes word)
{
    if (is_listed(strong_cues, word))
        return CUE_STRONG;
    return is_listed(weak_cues, word) ? CUE_WEAK : CUE_NONE;
}
