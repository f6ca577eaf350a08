/* Root never opens the store: files that it made there would lock the programs out. */
#pragma once

#include "core/base/config.h"

/* Makes data_dir, or mends its mode. Root gives it to server.user. A folder that is in use for
 * something else is refused. */
MUST_USE const struct problem *user_make_data_folder(const void *ctx, const struct config *config);

/* If run as root, leaves the config file to root, and to server.user's group for reading. */
MUST_USE const struct problem *user_protect_config(const void *ctx, const struct config *config);

/* Takes the install's umask and, if run as root, becomes server.user for good.
 *
 * Root often keeps a checkout or a data folder under /root, where no other user may look. Only if
 * that would hide this program, the config or the data, the process and its children keep the right
 * to pass through closed folders. */
MUST_USE const struct problem *user_leave_root(const void *ctx, const struct config *config);

/* Becomes `user` if run as root, and keeps no capability. `setting` is what named the user. */
MUST_USE const struct problem *user_give_up_rights(const void *ctx, const char *setting,
                                                   const char *user);

/* The file that this process was started from. */
const char *own_program(const void *ctx);
