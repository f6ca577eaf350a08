/* The one place where secrets leave text. Applying any of these again, in any order, changes
 * nothing more. A result belongs to the context, or is the argument itself; NULL stays NULL. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"

#define REDACTED "[redacted]"

/* For all that is stored, and all that comes from a model. Drops colour codes too. */
const char *redact_text(const void *ctx, const char *text);

/* Redacts every string and name in the tree, and the whole value of a member with a name such as
 * "password" or "authorization". Strings come out with no NUL. */
const struct json *redact_json(const void *ctx, const struct json *value);

/* For all that goes to a model. Also turns each email and IP address into a stand-in, such as
 * [email-3fa91c07d2] or [ip-90be41aa5c]. One value always has the same stand-in, and since a secret
 * of the store goes into it, guessing values does not reverse it. Loopback addresses stay. */
const char *redact_text_for_model(struct scope *scope, const char *text);
const struct json *redact_json_for_model(struct scope *scope, const struct json *value);
