#include "fcgi/program.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/leaks.h"
#include "core/base/memory.h"
#include "core/operate/confine.h"
#include "core/operate/install.h"
#include "core/operate/pool.h"
#include "core/operate/service.h"
#include "fcgi/process.h"
#include "fcgi/stores.h"

enum {
    STOP_GRACE_MS = 5000,
    TIDY_EVERY_MS = 2000,
    STOP_POLL_MS = 5
};

static void *respond(void *shared)
{
    struct responder *responder = NEW(NULL, struct responder);
    struct process *process = shared;

    responder->process = process;
    for (struct exchange *exchange; !process->stopping && (exchange = exchange_accept());) {
        process->in_flight++;
        if (!exchange_answer(responder, exchange))
            waiting_hold(responder, exchange);
    }
    talloc_free(responder);
    kill(getpid(), SIGTERM);
    return NULL;
}

/* Landlock lets us write in that very folder, and not in a new one of the same name. */
static bool has_lost_folder(const struct process *process)
{
    struct stat status;

    return fstat(process->folder, &status) == 0 && status.st_nlink == 0;
}

/* Lets requests that are under way finish first. */
static _Noreturn void run_until_stopped(struct process *process, int64_t threads)
{
    size_t config_blocks = process->config ? talloc_total_blocks(process->config) : 0;
    sigset_t stops;

    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    for (pthread_t thread; threads > 0; threads--)
        if (pthread_create(&thread, NULL, respond, process) != 0)
            abort();

    /* An orphan would serve nobody, and keep its seat in the pool. PR_SET_PDEATHSIG would not reach
     * us from a parent that is another user. */
    struct pollfd ends[] = {{signalfd(-1, &stops, SFD_CLOEXEC), POLLIN, 0},
                            {pidfd_open(getppid(), 0), POLLIN, 0}};

    while (poll(ends, COUNT(ends), TIDY_EVERY_MS) <= 0 && !has_lost_folder(process))
        if (stores_trim())
            malloc_trim(0);
    process->stopping = true;
    for (int waited = 0; process->in_flight && waited < STOP_GRACE_MS; waited += STOP_POLL_MS)
        clock_sleep(STOP_POLL_MS);
    leaks_check_tree(process->config, config_blocks + LASTING_BLOCKS);
    leaks_check_heap();
    _exit(EXIT_SUCCESS);
}

static const struct problem *find_install(const void *ctx, const struct program *program,
                                          const struct config **config)
{
    TRY(config_load(ctx, config_default_path(), config));

    const char *folder = service_folder(ctx, *config, program->service);

    if (faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) != 0)
        return problem_from_errno(ctx, "write in", folder);
    return NULL;
}

const struct problem *process_unready(const struct process *process, struct scope *scope)
{
    const struct config *config;
    const struct problem *cause = find_install(scope, process->program, &config);
    struct problem *problem =
        problem_new(scope, PROBLEM_UNAVAILABLE, "unavailable",
                    "Saferoom could not start with its settings. The server's log says why.");

    if (!cause) {
        cause = process->unready;
        kill(getpid(), SIGTERM);
    }
    problem->cause = cause->cause ? cause->cause : cause->detail;
    return problem;
}

static bool can_read(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    return fd >= 0 && close(fd) == 0;
}

/* No request is dispatched unless this succeeds. */
static const struct problem *make_ready(struct process *process)
{
    enum service service = process->program->service;
    const struct config *config;
    int64_t landlock;

    process->memory = must(talloc_new(NULL));
    TRY(find_install(process->memory, process->program, &config));
    TRY(confine(config, config, service_folder(config, config, service), &landlock));
    process->folder = open(service_folder(config, config, service), O_PATH | O_CLOEXEC);
    service_join(config, service);
    vitals->landlock = landlock;
    vitals->reads_model_key = can_read(config->model_key_file);
    if (process->server == SERVER_APACHE) {
        process->pool = pool_open(config, service_name(service));
        pool_join(process->pool);
    }
    process->config = config;
    return NULL;
}

int program_run(const struct program *program)
{
    static struct process process = {.pool = -1, .folder = -1};
    const char *server = getenv("SAFEROOM_SERVER");

    if (FCGX_IsCGI() || !(text_equal(server, "apache") || text_equal(server, "lighttpd"))) {
        fprintf(stderr,
                "saferoom-%s.fcgi is started by the web server, as `saferoom config` sets up.\n",
                service_name(program->service));
        return EXIT_FAILURE;
    }
    umask(INSTALL_UMASK);
    /* An arena for each thread would keep that thread's largest request for good. */
    mallopt(M_ARENA_MAX, 1);
    log_as_service(service_name(program->service));
    crypto_start();
    FCGX_Init();
    process.program = program;
    process.server = text_equal(server, "apache") ? SERVER_APACHE : SERVER_LIGHTTPD;
    process.unready = make_ready(&process);
    if (process.unready)
        problem_log(process.unready);
    run_until_stopped(&process, process.config && process.server == SERVER_LIGHTTPD
                                    ? process.config->server_threads
                                    : 1);
}
