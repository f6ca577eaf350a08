#include "fcgi/program.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/pool.h"
#include "core/refusals.h"
#include "fcgi/process.h"

enum {
    STOP_GRACE_MS = 5000,
    STOP_POLL_MS = 5,
    USUAL_RETRY_SECONDS = 1
};

const struct problem *program_use_store(struct request *req)
{
    struct responder *responder = req->responder;

    if (!responder->store) {
        TRY(store_open(req->scope, req->scope->config->data_dir,
                       responder->process->program->store_access, &responder->store));
        talloc_steal(responder, responder->store);
    }
    req->scope->store = responder->store;
    return NULL;
}

const struct problem *program_warm(struct request *req, struct response *res)
{
    const struct process *process = req->responder->process;

    /* A store that fails to open is reported to the first request that needs it. */
    if (process->server == SERVER_APACHE && !program_use_store(req))
        pool_wait_at_gate(process->pool);
    return respond_empty(res, 204);
}

/* Answers 503 until the config is mended, and then exits, for the web server to start us afresh. */
static const struct problem *unconfigured(struct scope *scope)
{
    const struct config *config;
    const struct problem *cause = config_load(scope, config_default_path(), &config);
    struct problem *problem =
        problem_new(scope, PROBLEM_UNAVAILABLE, "unavailable",
                    "Saferoom could not start with its settings. The server's log says why.");

    if (cause)
        problem->cause = cause->cause ? cause->cause : cause->detail;
    else
        kill(getpid(), SIGTERM);
    return problem;
}

static void explain(const struct program *program, struct request *req, struct response *res,
                    const struct problem *problem)
{
    int64_t wait = problem->retry_after_seconds;

    log_reply(problem, problem_status(problem));
    if (problem->kind == PROBLEM_UNAVAILABLE || problem->kind == PROBLEM_TOO_OFTEN)
        response_header(res, "Retry-After",
                        text_format(req->scope, "%d", wait ? (int)wait : USUAL_RETRY_SECONDS));
    res->tag = NULL;
    program->explain(req, res, problem);
}

/* A server that is still sending the body takes an early close for a crash. */
static void drain(struct request *req)
{
    char discarded[8192];

    while (request_read(req, discarded, sizeof(discarded)) > 0)
        continue;
}

static void finish(struct process *process, struct exchange *exchange)
{
    waiting_release(process, &exchange->memo);
    /* The input is drained, so libfcgi's lingering close would only cost three system calls. */
    FCGX_Detach(&exchange->fcgi);
    FCGX_Finish_r(&exchange->fcgi);
    /* We never accept on it again, so a connection that the server asked to keep must close too. */
    FCGX_Free(&exchange->fcgi, 1);
    free(exchange);
    process->in_flight--;
}

bool exchange_answer(struct responder *responder, struct exchange *exchange)
{
    struct process *process = responder->process;
    struct scope *scope = scope_new(NULL, process->config, NULL);
    struct request req;
    struct response res;

    request_init(&req, scope, responder, &exchange->fcgi, &exchange->memo);
    log_set_request(&req.logged);
    response_init(&res, scope);
    response_header(&res, "X-Request-Id", scope->request_id);
    process->program->start_reply(&req, &res);

    const struct problem *problem =
        process->config ? process->program->dispatch(&req, &res) : unconfigured(scope);
    bool reconnect = scope->store_failure;

    problem = store_outcome(scope, problem);
    if (problem)
        explain(process->program, &req, &res, problem);
    drain(&req);

    bool answered = problem || !res.waits;

    exchange->watch = res.watch;
    exchange->memo.resumed = true;
    if (answered)
        response_send(&res, &req, process->server);
    log_set_request(NULL);
    talloc_free(scope);
    if (reconnect)
        TALLOC_FREE(responder->store);
    if (answered)
        finish(process, exchange);
    return answered;
}

/* NULL if the listening socket has failed. */
static struct exchange *accept_exchange(void)
{
    struct exchange *exchange = must(calloc(1, sizeof(*exchange)));

    FCGX_InitRequest(&exchange->fcgi, 0, 0);
    if (FCGX_Accept_r(&exchange->fcgi) == 0)
        return exchange;
    free(exchange);
    return NULL;
}

static void *respond(void *shared)
{
    struct responder *responder = NEW(NULL, struct responder);
    struct process *process = shared;

    responder->process = process;
    for (struct exchange *exchange; !process->stopping && (exchange = accept_exchange());) {
        process->in_flight++;
        if (!exchange_answer(responder, exchange))
            waiting_hold(responder, exchange);
    }
    talloc_free(responder);
    kill(getpid(), SIGTERM);
    return NULL;
}

/* Lets requests that are under way finish first. */
static _Noreturn void run_until_stopped(struct process *process, int64_t threads)
{
    sigset_t stops;
    int stop;

    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    for (pthread_t thread; threads > 0; threads--)
        if (pthread_create(&thread, NULL, respond, process) != 0)
            abort();
    sigwait(&stops, &stop);
    process->stopping = true;
    for (int waited = 0; process->in_flight && waited < STOP_GRACE_MS; waited += STOP_POLL_MS)
        clock_sleep(STOP_POLL_MS);
    _exit(EXIT_SUCCESS);
}

int program_run(const struct program *program)
{
    static struct process process = {.pool = -1};
    const struct problem *problem = config_load(NULL, config_default_path(), &process.config);
    const char *server = getenv("SAFEROOM_SERVER");

    log_as_service(program->name);
    if (problem)
        problem_log(problem);
    if (FCGX_IsCGI() || !(text_equal(server, "apache") || text_equal(server, "lighttpd"))) {
        fprintf(stderr,
                "saferoom-%s.fcgi is started by the web server, as `saferoom config` sets up.\n",
                program->name);
        return EXIT_FAILURE;
    }
    crypto_start();
    FCGX_Init();
    process.program = program;
    process.server = text_equal(server, "apache") ? SERVER_APACHE : SERVER_LIGHTTPD;
    /* An orphan would serve nobody, and keep its seat in the pool. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (process.config && process.server == SERVER_APACHE) {
        process.pool = pool_open(process.config, program->name);
        pool_join(process.pool);
    }
    run_until_stopped(&process, process.config && process.server == SERVER_LIGHTTPD
                                    ? process.config->server_threads
                                    : 1);
}
