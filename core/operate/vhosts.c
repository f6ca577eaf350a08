#include "core/operate/vhosts.h"

#include <string.h>
#include <unistd.h>

#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/base/sites.h"
#include "core/base/template.h"
#include "core/operate/install.h"
#include "core/preview/grant_server.h"
#include "core/preview/policy.h"
#include "core/refusals.h"
#include "core/spool.h"

/* Matches within every link, key and token. */
#define SECRET "[A-Za-z0-9_-]{32,}"

enum {
    PREVIEW_BODY_LIMIT = 1 << 20,
    HTTPS_PORT = 443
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
    if (!strpbrk(path, "\"\\$*?[<>`") && utf8_is_valid(bytes_of(path)) && !text_has_control(path))
        return NULL;
    return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                       "A web server's configuration cannot hold the path \"%s\". Choose one with "
                       "none of \" \\ $ * ? [ < > `.",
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

struct origin vhosts_served_as(const void *ctx, const struct config *config,
                               const struct origin *origin)
{
    struct origin served = *origin;

    if (text_to_integer(config->server_http_port, &served.port)) {
        served.secure = false;
        served.text = CONCAT(ctx, "http://", origin->host, ":", config->server_http_port);
    }
    return served;
}

static bool ends_tls(const void *ctx, const struct config *config)
{
    return vhosts_served_as(ctx, config, &config->app_origin).secure ||
           vhosts_served_as(ctx, config, &config->preview_origin).secure;
}

const char *vhosts_apache_modules(const void *ctx, const struct config *config)
{
    return CONCAT(ctx, "alias fcgid headers lua", ends_tls(ctx, config) ? " http2 ssl" : "",
                  install_has_own_users(config) ? " suexec" : "");
}

static void set_names(struct json *host, const struct config *config, const struct origin *origin,
                      struct origins aliases)
{
    struct origin served = vhosts_served_as(host, config, origin);
    struct json *names = json_array(host);
    const char *pattern = host_pattern(host, origin);

    for (size_t i = 0; i < aliases.count; i++) {
        const struct origin *alias = &aliases.items[i];
        struct json *row = json_object(names);

        JSON_SET(row, "name", CONCAT(row, alias->wildcard ? "*." : "", alias->host));
        JSON_PUSH(names, row);
        pattern = CONCAT(host, pattern, "|", host_pattern(host, alias));
    }
    JSON_SET(host, "host", origin->host);
    JSON_SET(host, "host_pattern", pattern);
    JSON_SET(host, "aliases", names);
    JSON_SET(host, "public_port", origin->port);
    JSON_SET(host, "port", served.port);
    JSON_SET(host, "secure", served.secure);
}

static void set_program(struct json *host, const struct config *config,
                        const struct vhost_order *order, const char *name, int64_t body_limit)
{
    const char *program = CONCAT(host, order->programs, "/saferoom-", name, ".fcgi");
    const char *starter =
        install_has_own_users(config) ? CONCAT(host, VHOSTS_FOLDER "/", name, "/start") : program;

    JSON_SET(host, "name", name);
    JSON_SET(host, "program", program);
    JSON_SET(host, "starter", starter);
    JSON_SET(host, "starter_folder", disk_parent(host, starter));
    JSON_SET(host, "body_limit", body_limit);
    JSON_SET(host, "body_limit_kib", body_limit / 1024 + 1);
    /* mod_fcgid answers 500 past its own limit, so Apache's must come first. */
    JSON_SET(host, "body_buffer", body_limit * 2);
}

static struct json *app_host(const void *ctx, const struct config *config,
                             const struct vhost_order *order)
{
    struct json *host = json_object(ctx);

    set_names(host, config, &config->app_origin, (struct origins){0});
    set_program(host, config, order, "api", refusal_body_limit(config));
    JSON_SET(host, "user", OWN_USER);
    JSON_SET(host, "secret_paths", "^[^?]*" SECRET);
    JSON_SET(host, "policy", APP_POLICY);
    JSON_SET(host, "refusals", refusals(host, config, true));
    JSON_SET(host, "refusal_type", "application/problem+json");
    JSON_SET(host, "takes_uploads", (bool)true);
    JSON_SET(host, "cut_off", document_of(host, refusal_cut_off(host)));
    JSON_SET(host, "failed", document_of(host, refusal_by_server(host, config, 500)));
    JSON_SET(host, "grants", "");
    return host;
}

static struct json *preview_host(const void *ctx, const struct config *config,
                                 const struct vhost_order *order)
{
    struct json *host = json_object(ctx);

    set_names(host, config, &config->preview_origin, config->preview_aliases);
    set_program(host, config, order, "preview", PREVIEW_BODY_LIMIT);
    JSON_SET(host, "user", OWN_PREVIEW_USER);
    JSON_SET(host, "secret_paths", "^");
    JSON_SET(host, "policy", POLICY_INERT);
    JSON_SET(host, "refusals", refusals(host, config, false));
    JSON_SET(host, "refusal_type", "text/plain");
    JSON_SET(host, "takes_uploads", (bool)false);
    JSON_SET(host, "grants", grant_server_lines(host, config, order->server, order->programs));
    return host;
}

static void add_tls_sockets(struct json *sockets, const struct origin *served)
{
    static const char *const addresses[] = {"", "[::]"};
    size_t count = access("/proc/net/if_inet6", F_OK) == 0 ? 2 : 1;

    for (size_t i = 0; i < count; i++) {
        struct json *socket = json_object(sockets);

        JSON_SET(socket, "address", addresses[i]);
        JSON_SET(socket, "port", served->port);
        JSON_SET(socket, "host", served->host);
        JSON_PUSH(sockets, socket);
    }
}

static void add_hosts(struct json *values, const struct config *config,
                      const struct vhost_order *order)
{
    struct json *both[] = {app_host(values, config, order), preview_host(values, config, order)};
    const struct origin *origins[] = {&config->app_origin, &config->preview_origin};
    struct json *hosts = json_array(values);
    struct json *redirects = json_array(values);
    struct json *sockets = json_array(values);
    int64_t tls_port = 0;

    for (size_t i = 0; i < COUNT(both); i++) {
        struct origin served = vhosts_served_as(values, config, origins[i]);

        if (served.secure && served.port == HTTPS_PORT)
            JSON_PUSH(redirects, both[i]);
        if (order->only_port_80)
            continue;
        JSON_PUSH(hosts, both[i]);
        if (served.secure && served.port != tls_port && !order->no_tls_sockets) {
            add_tls_sockets(sockets, &served);
            tls_port = served.port;
        }
    }
    JSON_SET(values, "hosts", hosts);
    JSON_SET(values, "redirects", redirects);
    JSON_SET(values, "tls_sockets", sockets);
}

static const struct problem *check(const void *ctx, const struct config *config,
                                   const struct vhost_order *order)
{
    const char *paths[] = {config->path,           config->data_dir, config->server_certificates,
                           config->server_log_dir, order->programs,  order->sockets};
    int64_t port;

    for (size_t i = 0; i < COUNT(paths); i++)
        TRY(vhosts_check_path(ctx, paths[i]));
    if (strchr(order->programs, ' '))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                           "Both servers split a program's path at spaces, and \"%s\" has one. "
                           "Put the programs elsewhere.",
                           order->programs);
    if (*config->server_http_port &&
        (!text_to_integer(config->server_http_port, &port) || port < 1 || port > UINT16_MAX))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                           "server.http_port: \"%s\" is not a port from 1 to 65535.",
                           text_excerpt(ctx, config->server_http_port));
    return NULL;
}

const struct problem *vhosts_render(const void *ctx, const struct config *config,
                                    const struct vhost_order *order, struct bytes *text)
{
    const char *usual_logs =
        text_equal(order->server, "apache") ? "/var/log/apache2" : "/var/log/lighttpd";
    struct json *values = json_object(ctx);

    TRY(check(ctx, config, order));
    JSON_SET(values, "config", config->path);
    JSON_SET(values, "config_folder", disk_parent(values, config->path));
    JSON_SET(values, "spool", spool_folder(values, config));
    JSON_SET(values, "certificates", config->server_certificates);
    JSON_SET(values, "challenges", VHOSTS_FOLDER "/acme");
    JSON_SET(values, "processes", config->server_processes);
    JSON_SET(values, "programs", order->programs);
    JSON_SET(values, "sockets", order->sockets);
    JSON_SET(values, "modules", vhosts_apache_modules(values, config));
    JSON_SET(values, "tls", ends_tls(values, config));
    JSON_SET(values, "own_users", install_has_own_users(config));
    JSON_SET(values, "group", OWN_USER);
    JSON_SET(values, "has_grants", config->grants);
    JSON_SET(values, "logs", (bool)!order->no_logs);
    JSON_SET(values, "log_dir", *config->server_log_dir ? config->server_log_dir : usual_logs);
    JSON_SET(values, "secret", SECRET);
    add_hosts(values, config, order);
    *text = template_render(ctx, CONCAT(ctx, "conf/", order->server, ".conf.in"), values,
                            vhosts_escape);
    return NULL;
}
