/* `saferoom enable` and `saferoom disable`: the virtual hosts in Debian's own web servers. */
#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/programs.h"
#include "cli/system.h"
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/operate/install.h"
#include "core/operate/local_request.h"
#include "core/operate/pool.h"
#include "core/operate/service.h"
#include "core/operate/vhosts.h"

#define CERTBOT_FOLDER "/etc/letsencrypt/live"

enum {
    START_TIMEOUT_MS = 30000,
    START_POLL_MS = 100
};

struct server {
    const char *name;
    const char *packages;
    const char *needs[3];
    /* Named to be read last, so that the other sites keep the names that nobody claims. */
    const char *site;
    const char *check;
    const char *reload;
};

static const struct server servers[] = {
    {"apache",
     "apache2 libapache2-mod-fcgid apache2-suexec-pristine",
     {"/usr/sbin/a2enmod", "/etc/apache2/mods-available/fcgid.load", "/usr/lib/apache2/suexec"},
     "/etc/apache2/sites-enabled/zz-saferoom.conf",
     "apache2ctl configtest",
     "systemctl reload-or-restart apache2"},
    /* Once it has left root, lighttpd can neither read a private key nor open port 443. */
    {"lighttpd",
     "lighttpd lighttpd-mod-openssl lighttpd-modules-lua",
     {"/usr/sbin/lighttpd", "/usr/lib/lighttpd/mod_openssl.so", "/usr/lib/lighttpd/mod_magnet.so"},
     "/etc/lighttpd/conf-enabled/zz-saferoom.conf",
     "lighttpd -tt -f /etc/lighttpd/lighttpd.conf",
     "systemctl restart lighttpd"},
};

static bool is_apache(const struct server *server)
{
    return server == &servers[0];
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static const struct problem *check_root(const void *ctx)
{
    if (geteuid() != 0)
        return problem_new(ctx, PROBLEM_FORBIDDEN, "not_root", "Run this as root.");
    if (!exists("/run/systemd/system"))
        return problem_new(ctx, PROBLEM_UNAVAILABLE, "no_systemd",
                           "This needs systemd. Without it, use `saferoom config`.");
    return NULL;
}

static const struct problem *choose_server(const void *ctx, struct texts arguments,
                                           const struct server **chosen)
{
    for (size_t i = 0; i < COUNT(servers) && arguments.count <= 1; i++) {
        *chosen = &servers[i];
        if (arguments.count ? text_equal(arguments.items[0], servers[i].name)
                            : exists(servers[i].site))
            return NULL;
    }
    return USAGE(ctx, "Say `saferoom enable apache` or `saferoom enable lighttpd`.");
}

static const struct problem *check_ready(const void *ctx, const struct config *config,
                                         const struct server *server)
{
    if (!install_has_own_users(config))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                           "This needs server.user to be " OWN_USER ". To run as %s, give the web "
                           "server the output of `saferoom config` yourself.",
                           config->server_user);
    if (!exists(install_cache_folder(ctx, config)))
        return problem_new(ctx, PROBLEM_NOT_FOUND, "store_missing",
                           "%s is not ready. Run `saferoom init` first.", config->data_dir);
    for (size_t i = 0; i < COUNT(server->needs); i++)
        if (!exists(server->needs[i]))
            return problem_new(ctx, PROBLEM_NOT_FOUND, "server_missing",
                               "There is no %s. Run: apt-get install %s", server->needs[i],
                               server->packages);
    return NULL;
}

/* The server is reloaded only with a configuration that it has accepted. */
static const struct problem *load_site(const void *ctx, const struct config *config,
                                       const struct server *server, struct vhost_order order)
{
    struct bytes text;

    TRY(vhosts_render(ctx, config, &order, &text));
    text = bytes_of(
        CONCAT(ctx, "# `saferoom enable` and each upgrade write this file anew.\n", text.data));
    TRY(disk_write(ctx, server->site, text, 0644));
    TRY(system_run(ctx, server->check));
    return system_run(ctx, server->reload);
}

static bool lacks_certificate(const void *ctx, const struct config *config,
                              const struct origin *origin)
{
    return vhosts_served_as(ctx, config, origin).secure &&
           !exists(CONCAT(ctx, config->server_certificates, "/", origin->host, "/fullchain.pem"));
}

/* certbot gets our terminal, since at its first use it asks for an address and for consent. */
static const struct problem *run_certbot(const void *ctx, const char *const *argv)
{
    int status = -1;
    pid_t pid = fork();

    if (pid == 0) {
        execv(argv[0], (char *const *)argv);
        _exit(errno);
    }
    if (pid > 0 && waitpid(pid, &status, 0) == pid && status == 0)
        return NULL;
    return problem_new(ctx, PROBLEM_UNAVAILABLE, "no_certificate",
                       "certbot got no certificate. The name must lead to this machine, and port "
                       "80 must be open. Its own words are above.");
}

static const struct problem *get_certificate(const void *ctx, const struct config *config,
                                             const struct server *server, struct vhost_order order,
                                             const struct origin *origin, struct origins aliases)
{
    const char *certbot = program_find(ctx, "certbot");
    const char *names = origin->host;
    bool wildcard = false;

    if (!lacks_certificate(ctx, config, origin))
        return NULL;
    for (size_t i = 0; i < aliases.count; i++) {
        names = CONCAT(ctx, names, ",", aliases.items[i].host);
        wildcard |= aliases.items[i].wildcard;
    }
    if (!certbot || wildcard || !text_equal(config->server_certificates, CERTBOT_FOLDER))
        return problem_new(ctx, PROBLEM_NOT_FOUND, "no_certificate",
                           "There is no certificate for %s%s. Put fullchain.pem and privkey.pem in "
                           "%s/%s%s.",
                           origin->host, wildcard ? " and its subdomains" : "",
                           config->server_certificates, origin->host,
                           certbot ? "" : ", or install certbot");
    order.only_port_80 = true;
    TRY(load_site(ctx, config, server, order));
    return run_certbot(ctx,
                       (const char *[]){certbot, "certonly", "--webroot", "--webroot-path",
                                        VHOSTS_FOLDER "/acme", "--cert-name", origin->host,
                                        "--domains", names, "--deploy-hook", server->reload, NULL});
}

/* Whether lighttpd, without our file, already has TLS on the app's port. */
static bool lighttpd_has_tls(const void *ctx, const struct config *config)
{
    return !system_run(ctx,
                       text_format(ctx,
                                   "lighttpd -p -f /etc/lighttpd/lighttpd.conf | grep -Eq "
                                   "'\"socket\"\\] == \".*:%d\"|server.port += \"?%d\\>'",
                                   (int)config->app_origin.port, (int)config->app_origin.port));
}

static const struct problem *install_site(const void *ctx, const struct config *config,
                                          const struct server *server, struct vhost_order order)
{
    unlink(server->site);
    if (is_apache(server))
        TRY(system_run(ctx, CONCAT(ctx, "a2enmod ", vhosts_apache_modules(ctx, config))));
    else
        order.no_tls_sockets = lighttpd_has_tls(ctx, config);
    TRY(disk_make_folder(ctx, VHOSTS_FOLDER "/acme", 0755));
    TRY(get_certificate(ctx, config, server, order, &config->app_origin, (struct origins){0}));
    TRY(get_certificate(ctx, config, server, order, &config->preview_origin,
                        config->preview_aliases));
    return load_site(ctx, config, server, order);
}

/* Removes the site if `text` is empty. */
static const struct problem *restore_site(const void *ctx, const struct server *server,
                                          struct bytes text)
{
    unlink(server->site);
    if (text.length)
        TRY(disk_write(ctx, server->site, text, 0644));
    TRY(system_run(ctx, server->check));
    return system_run(ctx, server->reload);
}

static const struct problem *await_answer(const void *ctx, const struct config *config,
                                          const struct origin *origin)
{
    int64_t give_up_at = clock_steady() + START_TIMEOUT_MS;

    while (local_request_status(ctx, config, origin, POOL_WARM_PATH) != 204) {
        if (clock_steady() > give_up_at)
            return problem_new(ctx, PROBLEM_UNAVAILABLE, "server_silent",
                               "All is in place, but %s does not answer at server.address. Run "
                               "`saferoom doctor`.",
                               origin->text);
        clock_sleep(START_POLL_MS);
    }
    return NULL;
}

static const struct problem *enable(const void *ctx, const struct options *options)
{
    const struct server *server = NULL;
    const struct config *config;
    struct bytes before = {0};
    struct bytes trial;

    TRY(choose_server(ctx, options->arguments, &server));
    TRY(check_root(ctx));
    TRY(command_load_config(ctx, options, &config));
    TRY(check_ready(ctx, config, server));

    struct vhost_order order = {
        .server = server->name, .programs = programs_folder(ctx), .sockets = config->data_dir};

    /* It refuses bad settings before anything has changed. */
    TRY(vhosts_render(ctx, config, &order, &trial));
    if (exists(server->site))
        TRY(disk_read(ctx, server->site, &before));
    TRY(system_write_starters(ctx, config));

    const struct problem *problem = install_site(ctx, config, server, order);

    if (problem) {
        if (!restore_site(ctx, server, before))
            fputs("saferoom: The web server's sites are as they were.\n", stderr);
        return problem;
    }
    TRY(system_start_units(ctx, config, !is_apache(server)));
    TRY(await_answer(ctx, config, &config->app_origin));
    TRY(await_answer(ctx, config, &config->preview_origin));
    printf("Saferoom is at %s, with previews on %s.\n", config->app_origin.text,
           config->preview_origin.text);
    return NULL;
}

/* mod_fcgid ends its processes some time after a reload. */
static const struct problem *await_end(const void *ctx, const struct config *config)
{
    int64_t give_up_at = clock_steady() + START_TIMEOUT_MS;
    struct vitals *unread = NEW(ctx, struct vitals);

    for (enum service service = 0; service < SERVICE_COUNT; service++) {
        while (service_examine(ctx, config, service, unread) > 0) {
            if (clock_steady() > give_up_at)
                return problem_new(ctx, PROBLEM_CONFLICT, "still_running",
                                   "The %s program is still running. Stop whatever started it.",
                                   service_name(service));
            clock_sleep(START_POLL_MS);
        }
    }
    return NULL;
}

static const struct problem *disable(const void *ctx, const struct options *options)
{
    const struct problem *problem = NULL;
    const struct config *config;

    if (options->arguments.count)
        return USAGE(ctx, "`saferoom disable` takes no arguments.");
    TRY(check_root(ctx));
    for (size_t i = 0; i < COUNT(servers); i++)
        if (exists(servers[i].site))
            problem = restore_site(ctx, &servers[i], (struct bytes){0});
    TRY(system_withdraw(ctx));
    TRY(problem);
    /* Last, so that broken settings cannot keep anything running. */
    TRY(command_load_config(ctx, options, &config));
    return await_end(ctx, config);
}

const struct command command_enable = {
    "enable",
    "Put Saferoom on this machine's Apache or lighttpd, and start it",
    "Usage: saferoom enable [apache|lighttpd] [--config FILE]\n\n"
    "Gives Debian's web server the two virtual hosts and the modules that they need, has certbot\n"
    "get any certificate that is missing, and starts the worker. If the server refuses the "
    "result,\n"
    "its sites are left as they were. Run it as root, and again after each change of settings;\n"
    "the server's name is needed only the first time.\n\n"
    "  --config FILE  by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config",
    enable,
};

const struct command command_disable = {
    "disable",
    "Take Saferoom off the web server, and stop it",
    "Usage: saferoom disable [--config FILE]\n\n"
    "Undoes `saferoom enable`. The settings, the store and the certificates stay.\n\n"
    "  --config FILE  by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config",
    disable,
};
