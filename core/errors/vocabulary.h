/* What the template miner knows of the words in English logs. It knows nothing of any source. */
#pragma once

#include "core/base/buffer.h"

enum word_class {
    WORD_COMPOUND,   /* with a hyphen or a wildcard in it: likely a name */
    WORD_UNKNOWN,    /* may be a name */
    WORD_IDENTIFIER, /* camelCase or snake_case: more often the program's word than a name */
    WORD_TERM,       /* a part of a system, though a user may be called that too */
    WORD_GRAMMAR,    /* says what happened, so two messages that differ in it are not alike */
};

enum word_class word_class_of(struct bytes word);

/* How surely a name follows a word. */
enum cue {
    CUE_NONE,
    CUE_WEAK,
    CUE_STRONG,
};

enum cue word_cue_of(struct bytes word);
