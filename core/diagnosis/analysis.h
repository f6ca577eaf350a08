/* The diagnosis that is made without a model. It asks the same tools, and reads only their results
 * in the trail, which must hold the digest. */
#pragma once

#include "core/base/clock.h"
#include "core/diagnosis/answer.h"
#include "core/diagnosis/conversation.h"

/* How long before an effect its cause is looked for, and how long counts as just before. */
#define LEAD (10 * MINUTE_MS)
#define CLOSE_LEAD (2 * MINUTE_MS)

/* A kind of trouble that can be told from a message. */
struct sign {
    const char *phrases; /* with | between */
    const char *meaning;
    const char *action;
    bool is_root; /* usually the cause of other errors, and not their effect */
};

/* A group of errors, and what has been learnt of it. */
struct suspect {
    const struct json *row;      /* see evidence.h */
    const struct json *timeline; /* may be NULL */
    int64_t began_at;            /* 0 if it is no more frequent than before */
    const struct sign *sign;     /* may be NULL */
};

/* Whatever the evidence did not show is NULL. */
struct survey {
    const struct json *digest;
    int64_t from;
    int64_t to;
    struct suspect *focus;    /* the chosen error's group, or the window's worst */
    struct suspect *origin;   /* where the trouble seems to start; may be the focus */
    struct suspect *suspects; /* the focus, and other new or spiking errors and warnings */
    size_t suspect_count;
    const struct json *origin_error; /* one of them in full */
    const struct json *trace;        /* lines with the focus's trace id, newest first */
    const struct json *trigger;      /* the group of a deploy or the like, just before the origin */
    const struct json
        *older_release; /* an earlier line of the origin's source, on another release */
};

/* Returns false, with the step to take next, until the trail has all that it wants. */
bool analysis_survey(const void *ctx, const struct trail *trail, struct survey *survey,
                     struct lookup *wanted);

struct answer analysis_report(const void *ctx, const struct survey *survey, int64_t now);

/* The first sign that a group's row shows, or NULL. */
const struct sign *sign_of_group(const void *ctx, const struct json *row);

/* Whether a group's row tells of a change that someone made, such as a deploy. */
bool group_tells_of_change(const void *ctx, const struct json *row);

bool group_is_error(const struct json *row);
/* Too rare to explain anything. */
bool group_is_stray(const struct json *row);

/* A member that is a time, or 0. */
int64_t time_member(const struct json *object, const char *name);
