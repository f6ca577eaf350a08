/* saferoom-api.fcgi: the app host. */
#pragma once

#include "core/sessions.h"
#include "fcgi/program.h"

/* A route's access: the roles that it admits, or one of the two that need no key. On a route with a
 * {project}, the key must cover that project too. */
enum access {
    MAY_ADMINISTER = ROLE_ADMIN,
    MAY_WRITE = ROLE_ADMIN | ROLE_AGENT,
    MAY_HOST = MAY_WRITE | ROLE_HOST,
    MAY_VIEW = MAY_WRITE | ROLE_VIEWER,
    MAY_INGEST = ROLE_ADMIN | ROLE_INGEST,
    MAY_OPERATE = ROLE_ADMIN | ROLE_OPERATOR,
    MAY_MONITOR = MAY_OPERATE | ROLE_MONITOR,
    MAY_SIGN_IN = ROLES_THAT_SIGN_IN,
    NO_KEY = 1 << 16,
    /* Pages on every origin may call it, never with cookies. The handler checks any key itself. */
    NO_KEY_ANY_ORIGIN = NO_KEY | 1 << 17,
};

extern const struct route api_routes[];
extern const struct program api_program;
