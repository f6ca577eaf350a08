/* The files that no preview ever serves. */
#pragma once

#include "core/files.h"

/* Whether `bytes` hold the body of a private key, and not just the words of its first line, as a
 * library that parses keys does. */
bool secrets_hold_key(struct bytes bytes);

/* By name, such as .env, or by content. */
bool secrets_include(const struct file *file);
