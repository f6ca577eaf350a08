/* What a restore must not turn back: revocations, the audit trail, and tokens already paid for. */
#pragma once

#include "core/base/scope.h"

struct carried {
    int64_t keys_revoked;
    int64_t links_ended;
};

/* Brings the `restored` store, in a write transaction, up to what the `replaced` one knows. That is
 * NULL if there is none, and may fail partway. Sign-ins end unless it shows them to be still alive,
 * and so do links and viewer tokens, unless `keep_links`. */
MUST_USE const struct problem *carry_over(struct scope *restored, struct scope *replaced,
                                          bool keep_links, struct carried *carried);
