/* Web origins, and which of them a browser treats as one site. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/problem.h"

struct origin {
    const char *text; /* as a browser writes it: lower case, no default port, no slash */
    const char *host; /* without a wildcard's "*."; an IPv6 address keeps its brackets */
    int64_t port;
    bool secure;
    bool wildcard; /* stands for every subdomain of `host`, and not for `host` itself */
};

struct origins {
    struct origin *items;
    size_t count;
};

/* Takes http(s)://[*.]host[:port][/], in any letter case. */
MUST_USE const struct problem *origin_parse(const void *ctx, const char *text,
                                            struct origin *origin);

bool origin_is_loopback(const struct origin *origin);
bool origin_is_address(const struct origin *origin);
bool origin_is_public_suffix(const struct origin *origin);

/* Whether `pattern` is `origin`, or a wildcard that covers it. */
bool origin_covers(const struct origin *pattern, const struct origin *origin);

/* The name that the two share if they could share cookies or a browser process, else NULL. Schemes
 * and ports do not separate sites. */
const char *origin_shared_site(const struct origin *a, const struct origin *b);

bool host_is_subdomain(const char *host, const char *parent);
