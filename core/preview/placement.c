#include "core/preview/placement.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "core/base/crypto.h"
#include "core/base/sites.h"

enum {
    LABEL_DIGITS = 16
};

static const char *first_apart_from(const struct config *config, const struct origin *page)
{
    const struct origin *preview;

    for (size_t i = 0; (preview = sites_preview(config, i)); i++)
        if (!preview->wildcard && !origin_shared_site(page, preview) &&
            (preview->secure || !page->secure))
            return preview->text;
    return NULL;
}

/* The tag holds one origin, or `host=origin` entries, of which a bare origin is the default. */
static const char *entry_for(const void *ctx, const struct origin *page, const char *meta)
{
    const char *authority = strstr(page->text, "//") + 2;
    struct texts entries = text_split(ctx, meta, ",; \t\r\n");
    const char *for_any = NULL;
    const char *for_host = NULL;

    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        const char *equals = strchr(entry, '=');
        const char *host = equals ? text_copy(ctx, entry, (size_t)(equals - entry)) : NULL;

        if (!host || strchr(host, '/'))
            for_any = for_any ? for_any : entry;
        else if (strcasecmp(host, authority) == 0)
            return equals + 1;
        else if (strcasecmp(host, page->host) == 0)
            for_host = equals + 1;
    }
    return for_host ? for_host : for_any;
}

static const char *fault_of(const void *ctx, const struct config *config, const struct origin *page,
                            const char *text, struct origin *origin)
{
    if (origin_parse(ctx, text, origin) || origin->wildcard)
        return "it is not an http or https origin";
    if (origin_shared_site(page, origin))
        return "it is on this page's own site, so a preview could freeze the page and would share "
               "its cookies";
    if (!origin->secure && (page->secure || !origin_is_loopback(origin)))
        return "plain http is allowed only on localhost or 127.0.0.1, and from an http page";
    if (!sites_is_preview(config, origin))
        return CONCAT(ctx, "this Saferoom serves its previews on ", config->preview_origin.text);
    return NULL;
}

struct placement placement_judge(const void *ctx, const struct config *config,
                                 const struct origin *page, const char *meta)
{
    const char *entry = meta ? entry_for(ctx, page, meta) : NULL;
    struct origin origin;

    if (!entry || !*entry)
        return (struct placement){
            !meta || origin_is_loopback(page) ? first_apart_from(config, page) : NULL, NULL};

    const char *fault = fault_of(ctx, config, page, entry, &origin);

    if (fault)
        return (struct placement){NULL, text_format(ctx, "Ignoring the preview-origin \"%s\": %s.",
                                                    text_excerpt(ctx, entry), fault)};
    return (struct placement){origin.text, NULL};
}

const struct problem *placement_of_link(const void *ctx, const struct config *config,
                                        const char *wanted, int64_t project_id, int64_t port,
                                        const char **text)
{
    struct origin origin = config->preview_origin;

    if (wanted)
        TRY(origin_parse(ctx, wanted, &origin));
    if (origin.wildcard || !sites_is_preview(config, &origin))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_origin",
                           "%s is not a preview origin here. Leave \"origin\" out to get %s.",
                           origin.text, config->preview_origin.text);
    *text = origin.text;
    if (!port || !config->preview_subdomains || origin_is_address(&origin))
        return NULL;

    const char *label =
        sha256_hex(ctx, bytes_of(text_format(ctx, "%" PRId64 ":%" PRId64, project_id, port)));

    *text = sites_preview_at(ctx, config,
                             text_format(ctx, "p%.*s.%s", LABEL_DIGITS, label, origin.host));
    return NULL;
}
