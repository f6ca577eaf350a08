#include <arpa/inet.h>
#include <ctype.h>
#include <sodium.h>
#include <string.h>

#include "core/base/crypto.h"
#include "core/base/text.h"
#include "core/diagnosis/redact_rules.h"
#include "core/errors/pattern.h"

enum {
    STAND_IN_BYTES = 5
};

/* The endings that are left out are of files: logo@2x.png, render@app.js. */
static struct pattern email = {
    .source = "(?:\\\\[nrt]\\K|(?<![\\w.+\\x80-\\xff-]))[\\w.+\\x80-\\xff-]{1,128}+(?:@|%40)"
              "(?:[A-Za-z0-9\\x80-\\xff-]{1,63}+\\.){1,8}"
              "(?!(?:[cm]?js|[jt]sx|ts|css|png|jpe?g|svg|webp|service)\\b)[A-Za-z]{2,24}+"};

/* A browser's version has four numbers too. */
static struct pattern ipv4 = {
    .source = "(?<![\\d.v])(?<!Chrome/|Edg/|OPR/|[Vv]ersion[ =/])(?:\\d{1,3}\\.){3}\\d{1,3}+"
              "(?!\\.\\d)"};
static struct pattern ipv6 = {.source =
                                  "(?<!\\w)(?=[a-fA-F:]{0,39}+\\d)(?:[[:xdigit:]]{1,4}+|(?=::))"
                                  "(?:::?[[:xdigit:]]{1,4}+|::){1,7}(?![\\w]|\\.\\d)"};

static const char *stand_in(const void *ctx, const char *kind, struct bytes value,
                            const struct bytes *key)
{
    unsigned char hash[crypto_generichash_BYTES_MIN];

    crypto_generichash(hash, sizeof(hash), (const unsigned char *)value.data, value.length,
                       (const unsigned char *)key->data, key->length);
    return CONCAT(ctx, "[", kind, "-",
                  hex_encode(ctx, (struct bytes){(const char *)hash, STAND_IN_BYTES}), "]");
}

static const char *for_email(const void *ctx, struct bytes found, const void *key)
{
    char *address = text_copy(ctx, found.data, found.length);
    char *escape = strstr(address, "%40");

    if (escape) {
        *escape = '@';
        memmove(escape + 1, escape + 3, strlen(escape + 3) + 1);
    }
    for (char *at = address; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return stand_in(ctx, "email", bytes_of(address), key);
}

static const char *for_ipv4(const void *ctx, struct bytes found, const void *key)
{
    unsigned char address[4];

    if (inet_pton(AF_INET, text_copy(ctx, found.data, found.length), address) != 1 ||
        address[0] == 127 || address[0] == 0)
        return NULL;
    return stand_in(ctx, "ip", (struct bytes){(const char *)address, sizeof(address)}, key);
}

static const char *for_ipv6(const void *ctx, struct bytes found, const void *key)
{
    struct in6_addr address;

    if (inet_pton(AF_INET6, text_copy(ctx, found.data, found.length), &address) != 1 ||
        IN6_IS_ADDR_LOOPBACK(&address))
        return NULL;
    return stand_in(ctx, "ip", (struct bytes){(const char *)&address, sizeof(address)}, key);
}

const char *stand_ins_apply(const void *ctx, struct bytes key, const char *text)
{
    text = pattern_rewrite(ctx, &email, text, for_email, &key);
    text = pattern_rewrite(ctx, &ipv4, text, for_ipv4, &key);
    return pattern_rewrite(ctx, &ipv6, text, for_ipv6, &key);
}
