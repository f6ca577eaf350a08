/* The wire formats of models. Nothing here calls out, or touches the store. */
#pragma once

#include "core/diagnosis/budget.h"

enum {
    MOST_CALLS_A_TURN = 8,
    /* Leaves room, within JSON_MAX_DEPTH, for the events and requests that will hold it. */
    DEEPEST_REPLY = 32,
};

struct tool_call {
    const char *id; /* unique in the run */
    const char *name;
    const struct json *arguments; /* an object, or NULL if the model's were broken */
};

struct tool_result {
    const char *call_id;
    const char *text;
    bool failed;
};

enum reply_ending {
    REPLY_COMPLETE,
    REPLY_CUT_OFF,
    REPLY_REFUSED,
};

/* What a model said, redacted. */
struct reply {
    /* Set before reading. */
    int64_t turn;
    struct texts call_ids; /* those of the run so far */

    const char *text;
    struct tool_call calls[MOST_CALLS_A_TURN]; /* any more are dropped, from `message` too */
    size_t call_count;
    enum reply_ending ending;
    struct usage usage; /* -1 for a count that is missing */
    /* The turn as the provider will take it back, or NULL if redaction has broken its signature. */
    const struct json *message;
};

struct protocol {
    const char *name;
    const char *path;         /* under model.url */
    const char *key_header;   /* what goes before the key */
    const char *other_header; /* may be NULL */

    /* The body of a request. `messages` starts with the user's. */
    struct json *(*request)(const void *ctx, const struct config *config, const char *system,
                            const struct json *messages, bool with_tools);
    void (*add_results)(struct json *messages, const struct tool_result *results, size_t count);
    /* Returns false if `body` is not a reply in this protocol. */
    bool (*read)(const void *ctx, const struct config *config, const struct json *body,
                 struct reply *reply);
};

extern const struct protocol protocol_openai, protocol_anthropic;

/* What the protocols share. */

/* {role, content} */
struct json *message_new(const void *ctx, const char *role, const struct json *content);

/* {name, description} for a row of evidence_tools, with its schema under `schema_name`. */
struct json *tool_to_json(const void *ctx, size_t row, const char *schema_name);

/* Adds a call that any server will take back, whatever the model wrote, or returns NULL if the turn
 * is full. `arguments` is an object, or JSON text for one, or missing. */
const struct tool_call *reply_add_call(const void *ctx, struct reply *reply, const char *id,
                                       const char *name, const struct json *arguments);

/* The call's arguments, with {} for broken ones: some servers fail for ever on seeing those. */
const struct json *call_replay_arguments(const void *ctx, const struct tool_call *call);

/* The text of a string, or of the text blocks of an array, redacted. Never NULL. */
const char *content_text(const void *ctx, const struct json *content);

/* A count of tokens, or -1 if it is missing or absurd. */
int64_t usage_count(const struct json *usage, const char *name);

/* Parses what a model sent, or returns NULL. */
const struct json *parse_from_model(const void *ctx, struct bytes text);

/* The length of an array, and 0 for anything else. */
size_t array_length(const struct json *array);
/* NULL past the end. */
const struct json *array_item(const struct json *array, size_t index);
