/* An error on its way in: read from a logger's JSON, redacted, and ready to be grouped. */
#pragma once

#include "core/errors/likeness.h"

struct entry {
    struct error error; /* with no ids yet */
    int64_t time;
    struct likeness likeness;
};

/* Its strings are copies, which belong to the scope. `scratch` may be emptied afterwards. */
MUST_USE const struct problem *entry_read(struct scope *scope, const void *scratch,
                                          const struct json *line, struct entry *entry);
