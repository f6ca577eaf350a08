/* Viewer tokens: short-lived keys for one project's previews, made to be given to a browser. */
#pragma once

#include "core/keys.h"

/* Creates the project if it is new, so that a viewer can wait for its first preview. */
MUST_USE const struct problem *viewer_create(struct scope *scope, const char *project,
                                             struct key_order order, struct key *token);

/* Also ends the token's links. */
MUST_USE const struct problem *viewer_revoke(struct scope *scope, const char *project,
                                             const char *id);
