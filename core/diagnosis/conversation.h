/* A run's talk with its model, rebuilt from the trail for each step.
 *
 * Its steps are "digest", then for each turn N "model:N" and the "tool:N:1" and on that it asks
 * for. The last turn stands alone, with the evidence in one message and no tools. That is valid in
 * every protocol, and can be cut to fit what is left of the budget. */
#pragma once

#include "core/diagnosis/model.h"
#include "core/diagnosis/runs.h"
#include "core/diagnosis/trail.h"

#define DIGEST_STEP "digest"

enum {
    BYTES_A_TOKEN = 3 /* fewer than in prose, since logs are full of ids */
};

/* A step that runs an evidence tool. */
struct lookup {
    const char *step;
    const char *tool;
    const struct json *arguments; /* NULL if they were broken */
};

struct turn {
    int64_t number;
    const char *step;
    bool is_last;
    const struct json *request;
    struct bytes body;
    struct usage most; /* that it should cost */
};

/* Finds a tool call of the model's that has no result yet. */
bool conversation_next_lookup(const void *ctx, const struct trail *trail, struct lookup *lookup);

/* The next request. It offers tools only if `tokens_left` would still pay for an answer afterwards.
 * If not even a last turn fits, its `most` is above `tokens_left`. */
struct turn conversation_next_turn(struct scope *scope, const struct model *model,
                                   const struct run *run, const struct trail *trail,
                                   int64_t tokens_left);

struct texts conversation_call_ids(const void *ctx, const struct trail *trail);

/* The data of a model_reply event, from which all of the above work. */
struct json *conversation_reply_data(const void *ctx, const struct config *config,
                                     const struct model *model, const struct reply *reply,
                                     size_t request_size);
