/* What counts as a secret, and as personal. Only redact.c calls these. Each makes one pass, and
 * returns `text` itself if it found nothing, or NULL if `text` is NULL or could not be checked. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

const char *secrets_remove(const void *ctx, const char *text);

/* Whether a member or header of this name holds a secret. */
bool secrets_named(const char *name);

const char *stand_ins_apply(const void *ctx, struct bytes key, const char *text);
