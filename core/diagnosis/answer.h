/* The diagnosis that a run ends with. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"

struct finding {
    const char *text;
    struct texts ids; /* of errors or groups, not yet checked */
};

struct answer {
    const char *summary;
    struct finding *findings;
    size_t finding_count;
    const char *likely_cause; /* may be NULL */
    struct texts next_actions;
    bool is_prose; /* the model ignored the form that it was asked for */
};

/* Reads a model's words: JSON, even inside a fence or other text, or else prose, under headings or
 * not. Returns false if they say nothing. */
bool answer_read(const void *ctx, const char *text, struct answer *answer);

/* The diagnosis, with each citation checked against the store, and tied to the event of the run
 * that first showed it. `model_name` is NULL for the built-in analysis. */
struct json *answer_to_json(struct scope *scope, int64_t run_id, const struct answer *answer,
                            const char *model_name);
