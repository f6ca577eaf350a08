#include "core/base/origin.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <libpsl.h>
#include <pthread.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum {
    MAX_HOST_LENGTH = 253
};

static const psl_ctx_t *suffixes;

static void load_suffixes(void)
{
    suffixes = must(psl_latest(NULL));
}

static const psl_ctx_t *public_suffixes(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_suffixes);
    return suffixes;
}

static const char *canonical_ipv6(const void *ctx, const char *host)
{
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];

    if (!text_ends_with(host, "]") ||
        inet_pton(AF_INET6, text_copy(ctx, host + 1, strlen(host) - 2), &address) != 1)
        return NULL;
    return CONCAT(ctx, "[", inet_ntop(AF_INET6, &address, text, sizeof(text)), "]");
}

/* Returns NULL unless a browser would read `host` as we do. Browsers take any name that ends in a
 * number for an IPv4 address, so "127.1" and "0x7f000001" are refused. */
static const char *canonical_host(const void *ctx, char *host)
{
    size_t length = strlen(host);
    struct in_addr address;

    if (*host == '[')
        return canonical_ipv6(ctx, host);
    if (length == 0 || length > MAX_HOST_LENGTH || *host == '.' || host[length - 1] == '.' ||
        strstr(host, "..") || host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.")])
        return NULL;

    const char *dot = strrchr(host, '.');
    const char *last_label = dot ? dot + 1 : host;

    if (!last_label[strspn(last_label, "0123456789")] || text_starts_with(last_label, "0x"))
        return inet_pton(AF_INET, host, &address) == 1 ? host : NULL;
    return host;
}

static bool parse(const void *ctx, char *text, struct origin *origin)
{
    origin->secure = text_starts_with(text, "https://");
    if (!origin->secure && !text_starts_with(text, "http://"))
        return false;

    const char *scheme = origin->secure ? "https://" : "http://";
    int64_t default_port = origin->secure ? 443 : 80;
    char *host = text + strlen(scheme);
    char *colon = strrchr(host, ':');

    if (text_ends_with(host, "/"))
        host[strlen(host) - 1] = '\0';
    origin->port = default_port;
    if (colon && !strchr(colon, ']')) {
        *colon = '\0';
        if (!text_to_integer(colon + 1, &origin->port) || origin->port < 1 ||
            origin->port > UINT16_MAX)
            return false;
    }
    origin->wildcard = text_starts_with(host, "*.");
    origin->host = canonical_host(ctx, host + (origin->wildcard ? 2 : 0));
    if (!origin->host || (origin->wildcard && origin_is_address(origin)))
        return false;
    origin->text =
        CONCAT(ctx, scheme, origin->wildcard ? "*." : "", origin->host,
               origin->port == default_port ? "" : text_format(ctx, ":%d", (int)origin->port));
    return true;
}

const struct problem *origin_parse(const void *ctx, const char *text, struct origin *origin)
{
    char *lower = text_copy(ctx, text, strlen(text));

    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (parse(ctx, lower, origin))
        return NULL;
    return problem_new(ctx, PROBLEM_INVALID, "invalid_origin",
                       "\"%s\" is not an origin. Write it as https://host or https://host:port, "
                       "with no path, and an international name in its xn-- form.",
                       text_excerpt(ctx, text));
}

bool host_is_subdomain(const char *host, const char *parent)
{
    size_t length = strlen(host);
    size_t parent_length = strlen(parent);

    return length > parent_length + 1 && host[length - parent_length - 1] == '.' &&
           text_ends_with(host, parent);
}

bool origin_is_address(const struct origin *origin)
{
    return *origin->host == '[' || !origin->host[strspn(origin->host, "0123456789.")];
}

static bool is_localhost(const char *host)
{
    return text_equal(host, "localhost") || host_is_subdomain(host, "localhost");
}

bool origin_is_loopback(const struct origin *origin)
{
    return is_localhost(origin->host) || text_equal(origin->host, "[::1]") ||
           (origin_is_address(origin) && text_starts_with(origin->host, "127."));
}

bool origin_is_public_suffix(const struct origin *origin)
{
    return !origin_is_address(origin) && !is_localhost(origin->host) &&
           psl_is_public_suffix(public_suffixes(), origin->host);
}

bool origin_covers(const struct origin *pattern, const struct origin *origin)
{
    return pattern->secure == origin->secure && pattern->port == origin->port &&
           (pattern->wildcard ? host_is_subdomain(origin->host, pattern->host)
                              : text_equal(origin->host, pattern->host));
}

static const char *site_of(const struct origin *origin)
{
    if (is_localhost(origin->host))
        return "localhost";
    if (origin_is_address(origin))
        return origin->host;

    const char *domain = psl_registrable_domain(public_suffixes(), origin->host);

    return domain ? domain : origin->host;
}

const char *origin_shared_site(const struct origin *a, const struct origin *b)
{
    if (text_equal(site_of(a), site_of(b)))
        return site_of(a);
    if (host_is_subdomain(a->host, b->host))
        return b->host;
    return host_is_subdomain(b->host, a->host) ? a->host : NULL;
}
