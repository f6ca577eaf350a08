/* Write transactions, which the threads of one process may share so that one sync serves many.
 *
 * A thread that has done its writes, and finds another waiting, hands it the open transaction. That
 * one writes on the same connection, within a savepoint. The last commits, and until then all wait,
 * and no reader sees anything. Nothing outside sql/ includes this. */
#pragma once

#include "sql/connection.h"

/* Waits for the scope's turn to write. Follow it with group_leave(), even if a query failed. */
void group_enter(struct scope *scope, bool synced);

/* Keeps or undoes the scope's writes, and returns once they are committed or have failed. */
void group_leave(struct scope *scope, bool keep);
