/* Which errors belong together: by fingerprint, else by stack, else by the message's template. */
#pragma once

#include "core/errors/errors.h"

/* What decides an error's group. */
struct likeness {
    const char *grouped_by;
    int64_t key;       /* errors with one key are in one group */
    const char *shape; /* the message without its details */
    const char *type;  /* of the exception, or NULL */
};

/* Needs no store. `cause`, the message of an exception that was logged with the error, and
 * `fingerprint` may be NULL. The result belongs to `ctx`. */
struct likeness likeness_of(const void *ctx, const void *scratch, const struct error *error,
                            const char *cause, const char *fingerprint);

/* Finds the group, or widens a template to fit, or makes a new one. Every process shares what the
 * miner knows, since all of it is in the store; so this needs a write transaction. */
int64_t likeness_group(struct scope *scope, const struct likeness *likeness,
                       const struct error *error);
