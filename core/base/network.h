/* IP addresses, and blocks of them. */
#pragma once

#include "core/base/text.h"

/* IPv4 is held in its IPv6-mapped form, so one comparison serves both. */
struct network {
    uint8_t address[16];
    int prefix_bits;
};

struct networks {
    struct network *items;
    size_t count;
};

/* An address, or a block in CIDR notation. */
bool network_parse(const void *ctx, const char *text, struct network *network);

/* The address of the client for whom `peer` connected. While the address so far is one of
 * `proxies`, it steps to the last one left in `forwarded_for`, which may be NULL. So what a client
 * wrote into that header itself is never reached. */
const char *network_client(const void *ctx, struct networks proxies, const char *peer,
                           const char *forwarded_for);
