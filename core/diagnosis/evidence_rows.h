/* What the files of the evidence tools share: results that keep to a budget, and their rows. */
#pragma once

#include "core/diagnosis/evidence.h"
#include "core/errors/groups.h"

struct evidence_call {
    struct scope *scope;
    const struct subject *subject;
    const struct json *arguments;
    struct json *result;
    size_t room; /* the bytes that the result may still grow by */
    struct json *rows;
    bool full;
};

void call_start(struct evidence_call *call, struct scope *scope, const struct subject *subject,
                size_t budget);

/* Adds a member that is known to fit. */
void call_set(struct evidence_call *call, const char *name, const struct json *value);
void call_set_window(struct evidence_call *call, struct window window);

/* A list is started, given rows until one does not fit, and ended with the number left out. */
void call_start_list(struct evidence_call *call, const char *name);
bool call_add_row(struct evidence_call *call, const struct json *row);
void call_end_list(struct evidence_call *call, size_t omitted, const char *advice);

/* Text in the form for a model, and then shortened, so that no cut hides an address from view. */
const char *evidence_text(struct scope *scope, const char *text, size_t limit);

/* One error without its stack and context. */
const struct json *evidence_brief_error(struct scope *scope, const struct error *error);

/* All of one error that fits in `budget` bytes. Sets `cut` if that was not the whole. */
const struct json *evidence_whole_error(struct scope *scope, const struct error *error,
                                        size_t budget, bool *cut);

enum digest_kind {
    DIGEST_OPENING,
    DIGEST_BY_COUNT,
    DIGEST_CHANGES,
};

/* Adds `totals`, and the list `groups` with at most `limit` rows. */
void evidence_add_digest(struct evidence_call *call, const struct error_filter *filter,
                         enum digest_kind kind, int64_t limit);

/* Adds the list `errors`, with at most `limit` rows. */
MUST_USE const struct problem *
evidence_add_matches(struct evidence_call *call, const struct error_filter *filter, int64_t limit);
