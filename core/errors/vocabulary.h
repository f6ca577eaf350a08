/* What the template miner knows of the words in English logs. It knows nothing of any source. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

enum word_class {
    WORD_COMPOUND,   /* with a hyphen, a slash or a wildcard in it: likely a name */
    WORD_UNKNOWN,    /* may be a name */
    WORD_IDENTIFIER, /* camelCase or snake_case: more often the program's word than a name */
    WORD_TERM,       /* a part of a system, though a user may be called that too */
    WORD_TELLING,    /* says what happened, unless it stands where only a name can */
};

enum word_class word_class_of(struct bytes word);

/* What the last two words lead one to expect. */
enum cue {
    CUE_VERB, /* "failed to" */
    CUE_NONE,
    CUE_WEAK,   /* "on", "server": perhaps a name */
    CUE_OWNER,  /* "by": likely a name */
    CUE_KIND,   /* "queue": likely a name, even if it is a common noun */
    CUE_STRONG, /* "user": surely a name */
};

enum cue word_cue_of(struct bytes before, struct bytes word);

/* Whether a word is never a name: "of", "stopped", "ENOENT". */
bool word_is_fixed(struct bytes word, enum cue cue);
