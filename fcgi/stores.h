/* A process's connections to the store. A request borrows the one that was used last, so there are
 * only as many as requests overlap, and their caches stay warm. */
#pragma once

#include "sql/store.h"

/* Sets scope->store, opening a connection if none is free. */
MUST_USE const struct problem *stores_lend(struct scope *scope, enum store_access access);

/* Once the scope that had it has been freed. */
void stores_take_back(struct store *store);

/* Closes those that have not been needed since the last call, but for one, and empties the caches
 * of the rest. Returns false if there has been nothing to do. */
bool stores_trim(void);
