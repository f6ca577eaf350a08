/* Ends the grant of every link whose row a transaction changes or deletes, cascades included, just
 * before it commits. If a grant cannot be removed, the commit fails. */
#pragma once

#include <sqlite3.h>

struct link_watch;

/* Takes the connection's update, commit and rollback hooks. `ctx` must outlast the connection. */
struct link_watch *link_watch_start(const void *ctx, sqlite3 *db, const char *data_dir);

/* Lets grants be made again. Call it once readers can see the transaction. `watch` may be NULL. */
void link_watch_release(struct link_watch *watch);
