#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/dev_server.h"
#include "cli/dev_welcome.h"
#include "cli/programs.h"
#include "cli/user.h"
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/diagnosis/model.h"
#include "core/operate/local_request.h"
#include "core/operate/pool.h"
#include "core/operate/vhosts.h"
#include "core/preview/unattended.h"

enum {
    USUAL_PORT = 8080,
    START_TIMEOUT_MS = 60000,
    START_POLL_MS = 20,
    WATCH_POLL_MS = 250,
    RESTART_GAP_MS = 250,
    WORKER_GRACE_MS = 3000,
};

struct dev {
    const struct config *config;
    struct dev_server server;
    const char *own_program;
    pid_t worker;
    int64_t worker_started_at;
    sigset_t signals;
    bool stopping;
};

static const struct problem *read_server_options(const void *ctx, const struct options *options,
                                                 struct dev_server *server)
{
    server->kind = options->server ? options->server : "apache";
    server->port = USUAL_PORT;
    if (options->arguments.count)
        return USAGE(ctx, "`saferoom dev` takes only options. See `saferoom dev --help`.");
    if (!text_equal(server->kind, "apache") && !text_equal(server->kind, "lighttpd"))
        return USAGE(ctx, "--server takes apache or lighttpd.");
    if (options->port && (!text_to_integer(options->port, &server->port) || server->port < 0 ||
                          server->port > UINT16_MAX))
        return USAGE(ctx, "--port takes a number up to 65535, or 0 for any free port.");
    return dev_server_claim_port(ctx, server);
}

/* Held until we exit: a second `dev` would rewrite the settings under the first. */
static const struct problem *lock_folder(const void *ctx, const char *folder)
{
    TRY(disk_make_folder(ctx, folder, 0755));

    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0)
        return problem_from_errno(ctx, "open", folder);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0)
        return problem_new(ctx, PROBLEM_CONFLICT, "already_running",
                           "Another `saferoom dev` is using %s. Stop it, or choose another folder "
                           "with --data.",
                           folder);
    return NULL;
}

static const struct problem *write_config(const void *ctx, const struct options *options,
                                          struct dev *dev)
{
    const char *folder = disk_absolute(ctx, NULL, options->data ? options->data : ".saferoom");
    const char *path = CONCAT(ctx, folder, "/saferoom-dev.conf");
    const char *port = text_format(ctx, ":%d ", (int)dev->server.port);
    const char *usual =
        CONCAT(ctx, "app_origin=http://localhost", port, "preview_origin=http://127.0.0.1", port,
               "preview_aliases=http://preview.localhost", port,
               "data_dir=store server.user=nobody browser.user=nobody");
    struct texts settings = text_split(ctx, usual, " ");
    struct bytes text;

    if (access(USUAL_BROWSER, X_OK) == 0)
        APPEND(ctx, settings.items, settings.count, "browser.enabled=true");
    for (size_t i = 0; i < options->settings.count; i++)
        APPEND(ctx, settings.items, settings.count, options->settings.items[i]);
    TRY(vhosts_check_path(ctx, folder));
    TRY(config_compose(ctx, path, settings, &dev->config, &text));

    const struct origin *origins[] = {&dev->config->app_origin, &dev->config->preview_origin};

    for (size_t i = 0; i < COUNT(origins); i++)
        if (origins[i]->secure || origins[i]->port != dev->server.port)
            return USAGE(ctx, "`saferoom dev` serves plain http on port %d, so it cannot be %s.",
                         (int)dev->server.port, origins[i]->text);
    TRY(lock_folder(ctx, folder));
    return disk_write(ctx, path, text, 0644);
}

static const struct problem *start_worker(const void *ctx, struct dev *dev)
{
    dev->worker_started_at = clock_steady();
    return program_start(
        ctx, (const char *[]){dev->own_program, "worker", "--config", dev->config->path, NULL},
        NULL, &dev->worker);
}

/* Waits for up to `timeout_ms`, then deals with whatever has happened. */
static const struct problem *watch(const void *ctx, struct dev *dev, long timeout_ms)
{
    int caught = sigtimedwait(&dev->signals, NULL, &(struct timespec){0, timeout_ms * 1000000});

    dev->stopping = caught > 0 && caught != SIGCHLD;
    dev_server_show_log(&dev->server);
    for (pid_t ended; !dev->stopping && (ended = waitpid(-1, NULL, WNOHANG)) > 0;) {
        if (ended == dev->server.pid)
            return problem_new(ctx, PROBLEM_UNAVAILABLE, "server_stopped",
                               "The web server has stopped. Its last words are above.");
        if (ended == dev->worker) {
            fputs("saferoom: The worker has stopped. Starting another.\n", stderr);
            dev->worker = 0;
        }
    }
    if (!dev->stopping && !dev->worker && clock_steady() - dev->worker_started_at >= RESTART_GAP_MS)
        return start_worker(ctx, dev);
    return NULL;
}

static bool program_is_ready(const struct dev *dev, const char *name, const struct origin *origin)
{
    const struct config *config = dev->config;
    bool ready;

    if (text_equal(dev->server.kind, "apache")) {
        int pool = pool_open(config, name);

        ready = pool_is_warm(config, pool) && !pool_gate_is_closed(pool);
        close(pool);
    } else {
        void *ctx = must(talloc_new(NULL));

        ready = local_request_status(ctx, config, origin, POOL_WARM_PATH) == 204;
        talloc_free(ctx);
    }
    return ready;
}

static const struct problem *serve(struct scope *scope, struct dev *dev, bool as_json)
{
    int64_t give_up_at = clock_steady() + START_TIMEOUT_MS;

    TRY(dev_server_start(scope, dev->config, &dev->server));
    do {
        TRY(watch(scope, dev, START_POLL_MS));
        if (dev->stopping)
            return NULL;
        if (clock_steady() > give_up_at)
            return problem_new(scope, PROBLEM_UNAVAILABLE, "server_silent",
                               "The web server did not get ready within a minute.");
    } while (!program_is_ready(dev, "preview", &dev->config->preview_origin) ||
             !program_is_ready(dev, "api", &dev->config->app_origin) ||
             (dev->config->browser_enabled && unattended_unavailable(scope)));
    TRY(dev_welcome(scope, as_json, dev->server.pid, dev->worker));
    while (!dev->stopping)
        TRY(watch(scope, dev, WATCH_POLL_MS));
    return NULL;
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    const struct model *model;
    struct dev dev = {.own_program = own_program(ctx)};
    struct scope *scope;

    TRY(read_server_options(ctx, options, &dev.server));
    TRY(write_config(ctx, options, &dev));
    TRY(command_install(ctx, dev.config, &scope));
    /* A worker that cannot load it would only be started again and again. */
    TRY(model_load(ctx, dev.config, &model));
    sigemptyset(&dev.signals);
    sigaddset(&dev.signals, SIGINT);
    sigaddset(&dev.signals, SIGTERM);
    sigaddset(&dev.signals, SIGHUP);
    sigaddset(&dev.signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &dev.signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    /* The server's programs become ours when it ends, so that we can wait until they are gone. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    const struct problem *problem = serve(scope, &dev, options->json);

    program_stop(dev.worker, WORKER_GRACE_MS);
    dev_server_stop(&dev.server);
    return problem;
}

const struct command command_dev = {
    "dev",
    "Run Saferoom on this machine, behind a private web server",
    "Usage: saferoom dev [--server apache|lighttpd] [--port N] [--data DIR]\n"
    "                    [--set NAME=VALUE]... [--json]\n\n"
    "Starts a web server and the worker on loopback, from the same templates as production.\n"
    "The API is http://localhost:N, and previews run on http://127.0.0.1:N. It touches no\n"
    "system service, and stops everything on Ctrl-C or SIGTERM.\n\n"
    "  --server NAME     apache, with mod_fcgid (the default), or lighttpd\n"
    "  --port N          8080 by default; 0 picks a free one\n"
    "  --data DIR        where the store is kept between runs; .saferoom by default\n"
    "  --set NAME=VALUE  a setting; `saferoom config sample` lists them\n"
    "  --json            print one line of JSON once ready, and nothing else\n",
    "server port data set json",
    run,
};
