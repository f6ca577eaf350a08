/* People signed in to the web pages. A session has a secret of its own, of which only a hash is
 * stored. It has the rights of its key, and ends with it. */
#pragma once

#include "core/keys.h"

enum {
    ROLES_THAT_SIGN_IN = ROLE_ADMIN | ROLE_AGENT | ROLE_OPERATOR
};

struct session {
    struct key key;
    const char *secret;
    int64_t expires_at;
};

struct login_link {
    const char *url; /* its code is in the fragment, which no server or referrer is given */
    int64_t expires_at;
};

MUST_USE const struct problem *session_make_link(struct scope *scope, const struct key *key,
                                                 struct login_link *link);

/* One of the two. */
struct proof {
    const char *key;
    const char *code; /* of a link, which this uses up */
};

/* A wrong proof counts towards the client's rate limit. */
MUST_USE const struct problem *session_start(struct scope *scope, const struct proof *proof,
                                             struct session *session);

MUST_USE const struct problem *session_authenticate(struct scope *scope, const char *secret,
                                                    struct key *key);

/* Also ends the viewer tokens that the session made, and their links. */
MUST_USE const struct problem *session_end(struct scope *scope, const char *secret);

MUST_USE const struct problem *session_sweep(struct scope *scope);
