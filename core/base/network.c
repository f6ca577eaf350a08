#include "core/base/network.h"

#include <arpa/inet.h>
#include <string.h>

enum {
    ADDRESS_BITS = 128,
    MAPPED_PREFIX_BITS = 96
};

static bool parse_address(const void *ctx, const char *text, void *address)
{
    return inet_pton(AF_INET6, strchr(text, ':') ? text : CONCAT(ctx, "::ffff:", text), address);
}

bool network_parse(const void *ctx, const char *text, struct network *network)
{
    size_t length = strcspn(text, "/");
    int64_t implied = strchr(text, ':') ? 0 : MAPPED_PREFIX_BITS;
    int64_t bits = ADDRESS_BITS - implied;

    if (text[length] && !text_to_integer(text + length + 1, &bits))
        return false;
    if (bits < 0 || bits > ADDRESS_BITS - implied)
        return false;
    network->prefix_bits = (int)(implied + bits);
    return parse_address(ctx, text_copy(ctx, text, length), network->address);
}

static bool contains(const struct network *network, const struct in6_addr *address)
{
    size_t whole = (size_t)network->prefix_bits / 8;
    int rest = network->prefix_bits % 8;

    return memcmp(network->address, address, whole) == 0 &&
           (!rest || (network->address[whole] ^ address->s6_addr[whole]) >> (8 - rest) == 0);
}

static bool is_among(struct networks networks, const struct in6_addr *address)
{
    for (size_t i = 0; i < networks.count; i++)
        if (contains(&networks.items[i], address))
            return true;
    return false;
}

/* Some balancers write 192.0.2.1:4711 or [2001:db8::1]:4711. */
static const char *without_port(const void *ctx, const char *hop)
{
    if (*hop == '[')
        return text_copy(ctx, hop + 1, strcspn(hop + 1, "]"));
    return strchr(hop, ':') == strrchr(hop, ':') ? text_copy(ctx, hop, strcspn(hop, ":")) : hop;
}

const char *network_client(const void *ctx, struct networks proxies, const char *peer,
                           const char *forwarded_for)
{
    struct in6_addr address;

    if (!proxies.count || !forwarded_for || !parse_address(ctx, peer, &address))
        return peer;

    struct texts hops = text_split(ctx, forwarded_for, ",");
    const char *client = peer;

    while (hops.count && is_among(proxies, &address)) {
        const char *hop = without_port(ctx, hops.items[--hops.count]);

        if (!parse_address(ctx, hop, &address))
            break;
        client = hop;
    }
    return client;
}
