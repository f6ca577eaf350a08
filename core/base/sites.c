#include "core/base/sites.h"

#include "core/base/memory.h"

#define UNSAFE(ctx, ...) problem_new(ctx, PROBLEM_INVALID, "unsafe_origin", __VA_ARGS__)

const struct origin *sites_preview(const struct config *config, size_t index)
{
    if (index == 0)
        return &config->preview_origin;
    return index <= config->preview_aliases.count ? &config->preview_aliases.items[index - 1]
                                                  : NULL;
}

/* The origin of the host `label` + `host`, on the scheme and port of `like`. */
static const struct problem *origin_under(const void *ctx, const struct origin *like,
                                          const char *label, const char *host,
                                          struct origin *origin)
{
    return origin_parse(
        ctx,
        text_format(ctx, "http%s://%s%s:%d", like->secure ? "s" : "", label, host, (int)like->port),
        origin);
}

/* The app origin, then the trusted ones; NULL past the last. */
static const struct origin *framer(const struct config *config, size_t index)
{
    if (index == 0)
        return &config->app_origin;
    return index <= config->trusted_origins.count ? &config->trusted_origins.items[index - 1]
                                                  : NULL;
}

static const struct problem *check_origin(const void *ctx, const struct origin *origin)
{
    if (!origin->secure && !origin_is_loopback(origin))
        return UNSAFE(ctx,
                      "%s is plain http off loopback: keys and links would travel in the clear, "
                      "and browsers would not send the headers that the sandbox relies on. Use "
                      "https.",
                      origin->text);
    if (origin->wildcard && origin_is_public_suffix(origin))
        return UNSAFE(ctx, "%s covers a public suffix, where anyone can register a name.",
                      origin->text);
    return NULL;
}

static const struct problem *check_origins(const void *ctx, struct origins origins)
{
    for (size_t i = 0; i < origins.count; i++)
        TRY(check_origin(ctx, &origins.items[i]));
    return NULL;
}

static const struct problem *check_apart(const void *ctx, const struct origin *page,
                                         const struct origin *preview)
{
    const char *site = origin_shared_site(page, preview);

    if (!site)
        return NULL;
    return UNSAFE(ctx,
                  "The preview origin %s and %s are on the same site, %s, so previews would share "
                  "its cookies and its browser process. Give previews a registrable domain of "
                  "their own.",
                  preview->text, page->text, site);
}

/* Loopback has only a few sites to go round, so a page there needs just one preview origin that is
 * apart from it, and is sent to that one. */
static bool has_loopback_alternative(const struct config *config, const struct origin *page)
{
    if (!origin_is_loopback(page) || sites_is_preview(config, page))
        return false;
    for (size_t i = 0; sites_preview(config, i); i++)
        if (!origin_shared_site(page, sites_preview(config, i)))
            return true;
    return false;
}

const struct problem *sites_check(const void *ctx, const struct config *config)
{
    const struct origin *preview;
    const struct origin *page;

    TRY(check_origin(ctx, &config->app_origin));
    TRY(check_origins(ctx, config->trusted_origins));
    TRY(check_origins(ctx, config->preview_cdns));
    TRY(check_origins(ctx, config->preview_font_hosts));
    for (size_t i = 0; (preview = sites_preview(config, i)); i++) {
        TRY(check_origin(ctx, preview));
        if (preview->secure != config->preview_origin.secure ||
            preview->port != config->preview_origin.port)
            return UNSAFE(ctx, "The alias %s must have the scheme and port of %s.", preview->text,
                          config->preview_origin.text);
        for (size_t k = 0; (page = framer(config, k)); k++)
            if (!has_loopback_alternative(config, page))
                TRY(check_apart(ctx, page, preview));
    }
    return check_apart(ctx, &config->app_origin, &config->preview_origin);
}

const struct problem *sites_add_subdomains(struct config *config)
{
    struct origins *aliases = &config->preview_aliases;

    for (size_t i = 0, given = 1 + aliases->count; i < given; i++) {
        struct origin parent = *sites_preview(config, i);
        struct origin wildcard;

        if (parent.wildcard || origin_is_address(&parent))
            continue;
        TRY(origin_under(config, &parent, "*.", parent.host, &wildcard));
        APPEND(config, aliases->items, aliases->count, wildcard);
    }
    return NULL;
}

const char *sites_framers(const void *ctx, const struct config *config)
{
    const char *sources = config->app_origin.text;

    for (size_t i = 1; framer(config, i); i++)
        sources = CONCAT(ctx, sources, " ", framer(config, i)->text);
    return sources;
}

bool sites_is_preview(const struct config *config, const struct origin *origin)
{
    for (size_t i = 0; sites_preview(config, i); i++)
        if (origin_covers(sites_preview(config, i), origin))
            return true;
    return false;
}

bool sites_trust(const struct config *config, const struct origin *origin)
{
    if (origin->wildcard || sites_is_preview(config, origin))
        return false;
    for (size_t i = 0; framer(config, i); i++)
        if (origin_covers(framer(config, i), origin))
            return true;
    return false;
}

const char *sites_preview_at(const void *ctx, const struct config *config, const char *host)
{
    const struct origin *preview;
    struct origin asked;

    for (size_t i = 0; (preview = sites_preview(config, i)); i++) {
        if (!preview->wildcard && text_equal(host, preview->host))
            return preview->text;
        if (preview->wildcard && host_is_subdomain(host, preview->host) &&
            !origin_under(ctx, preview, "", host, &asked) && !asked.wildcard)
            return asked.text;
    }
    return NULL;
}
