#include "core/preview/grant_server.h"

#include "core/base/template.h"
#include "core/operate/install.h"
#include "core/operate/vhosts.h"
#include "core/preview/links.h"
#include "core/spool.h"

const char *grant_server_lines(const void *ctx, const struct config *config, const char *server,
                               const char *scripts)
{
    struct json *values = json_object(ctx);

    if (!config->grants)
        return "";
    JSON_SET(values, "spool", spool_folder(values, config));
    JSON_SET(values, "cache", install_cache_folder(values, config));
    JSON_SET(values, "prefix", LINK_CONTENT_PREFIX);
    JSON_SET(values, "script", CONCAT(values, scripts, "/saferoom-grants.lua"));
    return template_render(ctx, CONCAT(ctx, "conf/", server, "-grants.conf.in"), values,
                           vhosts_escape)
        .data;
}
