/* How writes become revs, with no timer.
 *
 * A write makes or extends a pending rev, which has a time to publish. Whoever first looks at the
 * project after that time publishes it, in a write transaction. So no write can extend a rev that
 * anyone has seen. */
#pragma once

#include "core/change.h"
#include "core/preview/revs.h"

/* Publishes the project's due revs, and sets `next_at` to when the next is due, or to INT64_MAX.
 * Call it before looking at ports, and outside any read transaction. */
MUST_USE const struct problem *publish_catch_up(struct scope *scope, int64_t project_id,
                                                int64_t *next_at);

/* Gets the project, caught up. */
MUST_USE const struct problem *publish_open_project(struct scope *scope, const char *name,
                                                    struct project *project);

/* These two need a write transaction. */

/* Makes a saved rev the one that its port shows. */
void publish_now(struct scope *scope, int64_t project_id, int64_t port, int64_t rev);

/* Moves each port that the change touched on to it, at a cost that does not depend on the size of
 * the port. Gives [{port, rev} or {port, error}]. */
const struct json *publish_change(const struct change *change);
