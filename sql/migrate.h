/* Telling whose a database is, and of which release. Nothing outside sql/ includes this. */
#pragma once

#include "sql/connection.h"

/* Sets `version` to the number of migrations that the store has had, 0 for an empty file. Refuses
 * another program's database, and with `store_too_new`, a store from a newer release. */
MUST_USE const struct problem *migrate_read_version(const void *ctx, struct store *store,
                                                    int *version);

/* Fails the scope's queries if a newer release has migrated the store since it was opened. */
void migrate_check_unchanged(struct scope *scope);

/* Call it before closing the connection, which then leaves such a store as it is. */
void migrate_spare_if_newer(struct store *store);
