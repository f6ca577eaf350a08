/* Replacing a piece of a file's text, as one change that no other write can come between. */
#pragma once

#include "core/writes.h"

struct replace_order {
    const char *project;
    const char *path; /* clean */
    struct bytes old_text;
    struct bytes new_text;
    bool everywhere; /* otherwise `old_text` must occur once */
};

struct replace_result {
    struct write_result write;
    int64_t count;
    int64_t line; /* of the first place */
};

/* In a file whose lines end in CRLF, a bare LF in either text stands for CRLF. */
MUST_USE const struct problem *file_replace(struct scope *scope, const struct replace_order *order,
                                            struct replace_result *result);
