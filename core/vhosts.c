#include "core/vhosts.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/sites.h"
#include "core/base/template.h"
#include "core/preview/policy.h"
#include "core/refusals.h"
#include "core/spool.h"

enum {
    PREVIEW_BODY_LIMIT = 1 << 20
};

static const char *with_backslashes(const void *ctx, const char *text, const char *special)
{
    struct buffer escaped = {.ctx = ctx};

    for (; *text; text++) {
        buffer_add_text(&escaped, strchr(special, *text) ? "\\" : "");
        buffer_add(&escaped, text, 1);
    }
    return buffer_text(&escaped);
}

const char *vhosts_escape(const void *ctx, const char *text)
{
    return with_backslashes(ctx, text, "\"");
}

const struct problem *vhosts_check_path(const void *ctx, const char *path)
{
    if (!strpbrk(path, "\"\\$*?[<>") && utf8_is_valid(bytes_of(path)) && !text_has_control(path))
        return NULL;
    return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                       "A web server's configuration cannot hold the path \"%s\". Choose one with "
                       "none of \" \\ $ * ? [ < >.",
                       text_excerpt(ctx, path));
}

static const char *document_of(const void *ctx, const struct problem *problem)
{
    return json_encode(ctx, problem_to_json(ctx, problem)).data;
}

static struct json *refusals(const void *ctx, const struct config *config, bool as_json)
{
    static const int statuses[] = {400, 403, 404, 500, 503};
    struct json *list = json_array(ctx);

    for (size_t i = 0; i < COUNT(statuses); i++) {
        const struct problem *problem = refusal_by_server(list, config, statuses[i]);
        struct json *row = json_object(list);

        JSON_SET(row, "status", statuses[i]);
        JSON_SET(row, "document", as_json ? document_of(row, problem) : problem->detail);
        JSON_PUSH(list, row);
    }
    return list;
}

static const char *host_pattern(const void *ctx, const struct origin *origin)
{
    return CONCAT(ctx, origin->wildcard ? ".+\\." : "", with_backslashes(ctx, origin->host, ".[]"));
}

static struct json *host_values(const void *ctx, const char *name, const struct origin *origin,
                                struct origins aliases, int64_t body_limit, const char *programs)
{
    struct json *host = json_object(ctx);
    struct json *names = json_array(host);
    const char *pattern = host_pattern(host, origin);

    for (const struct origin *alias = aliases.items; alias < aliases.items + aliases.count;
         alias++) {
        struct json *row = json_object(names);

        JSON_SET(row, "name", CONCAT(row, alias->wildcard ? "*." : "", alias->host));
        JSON_PUSH(names, row);
        pattern = CONCAT(host, pattern, "|", host_pattern(host, alias));
    }
    JSON_SET(host, "name", name);
    JSON_SET(host, "program", CONCAT(host, programs, "/saferoom-", name, ".fcgi"));
    JSON_SET(host, "host", origin->host);
    JSON_SET(host, "host_pattern", pattern);
    JSON_SET(host, "aliases", names);
    JSON_SET(host, "port", origin->port);
    JSON_SET(host, "secure", origin->secure);
    JSON_SET(host, "body_limit", body_limit);
    JSON_SET(host, "body_limit_kib", body_limit / 1024 + 1);
    /* mod_fcgid answers 500 past its own limit, so Apache's must come first. */
    JSON_SET(host, "body_buffer", body_limit * 2);
    return host;
}

static void add_hosts(struct json *values, const struct config *config, const char *programs)
{
    const struct origin *app = &config->app_origin;
    const struct origin *preview = &config->preview_origin;
    struct json *app_host =
        host_values(values, "api", app, (struct origins){&(struct origin){0}, 0},
                    refusal_body_limit(config), programs);
    struct json *preview_host = host_values(values, "preview", preview, config->preview_aliases,
                                            PREVIEW_BODY_LIMIT, programs);
    struct json *hosts = json_array(values);
    struct json *tls_ports = json_array(values);

    JSON_SET(app_host, "policy", APP_POLICY);
    JSON_SET(app_host, "refusals", refusals(values, config, true));
    JSON_SET(app_host, "refusal_type", "application/problem+json");
    JSON_SET(app_host, "takes_uploads", (bool)true);
    JSON_SET(app_host, "cut_off", document_of(values, refusal_cut_off(values)));
    JSON_SET(app_host, "failed", document_of(values, refusal_by_server(values, config, 500)));
    JSON_SET(preview_host, "takes_uploads", (bool)false);
    JSON_SET(preview_host, "refusal_type", "text/plain");
    JSON_SET(preview_host, "policy", POLICY_INERT);
    JSON_SET(preview_host, "refusals", refusals(values, config, false));
    JSON_PUSH(hosts, app_host);
    JSON_PUSH(hosts, preview_host);
    if (app->secure)
        JSON_PUSH(tls_ports, app_host);
    if (preview->secure && !(app->secure && app->port == preview->port))
        JSON_PUSH(tls_ports, preview_host);
    JSON_SET(values, "hosts", hosts);
    JSON_SET(values, "tls_ports", tls_ports);
    JSON_SET(values, "tls", (bool)tls_ports->count);
}

const struct problem *vhosts_render(const void *ctx, const struct config *config,
                                    const char *server, const struct vhost_places *places,
                                    struct bytes *text)
{
    const char *paths[] = {config->path, config->data_dir, config->server_certificates,
                           places->programs, places->sockets};
    struct json *values = json_object(ctx);

    for (size_t i = 0; i < COUNT(paths); i++)
        TRY(vhosts_check_path(ctx, paths[i]));
    if (strchr(places->programs, ' '))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                           "Both servers split a program's path at spaces, and \"%s\" has one. "
                           "Put the programs elsewhere.",
                           places->programs);
    JSON_SET(values, "config", config->path);
    JSON_SET(values, "spool", spool_folder(values, config));
    JSON_SET(values, "certificates", config->server_certificates);
    JSON_SET(values, "processes", config->server_processes);
    JSON_SET(values, "programs", places->programs);
    JSON_SET(values, "sockets", places->sockets);
    add_hosts(values, config, places->programs);
    *text = template_render(ctx, CONCAT(ctx, "conf/", server, ".conf.in"), values, vhosts_escape);
    return NULL;
}
