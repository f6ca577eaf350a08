/* One request, from the socket to the program's dispatcher and back. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/leaks.h"
#include "core/base/memory.h"
#include "core/base/vitals.h"
#include "core/operate/pool.h"
#include "core/refusals.h"
#include "fcgi/process.h"
#include "fcgi/stores.h"

enum {
    USUAL_RETRY_SECONDS = 1
};

const struct problem *program_use_store(struct request *req)
{
    bool writes = req->responder->process->program->service == SERVICE_API;

    return req->scope->store ? NULL
                             : stores_lend(req->scope, writes ? STORE_READ_WRITE : STORE_READ_ONLY);
}

enum web_server program_web_server(const struct request *req)
{
    return req->responder->process->server;
}

const struct problem *program_warm(struct request *req, struct response *res)
{
    const struct process *process = req->responder->process;

    /* A store that fails to open is reported to the first request that needs it. */
    if (process->server == SERVER_APACHE && !program_use_store(req))
        pool_wait_at_gate(process->pool);
    return respond_empty(res, 204);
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
    /* Their buffers are most of what a waiting request would hold. */
    FCGX_FreeStream(&req->fcgi->in);
    FCGX_FreeStream(&req->fcgi->out);
    FCGX_FreeStream(&req->fcgi->err);
}

static void end_scope(struct scope *scope)
{
    struct store *store = scope->store;
    bool failed = scope->store_failure;

    talloc_free(scope);
    leaks_check_tree(store, LASTING_BLOCKS);
    /* A new connection may fare better. */
    if (failed)
        talloc_free(store);
    else if (store)
        stores_take_back(store);
}

static void finish(struct process *process, struct exchange *exchange)
{
    waiting_release(process, &exchange->memo);
    /* The input is drained, so libfcgi's lingering close would only cost three system calls. */
    FCGX_Detach(&exchange->fcgi);
    FCGX_Free(&exchange->fcgi, 1);
    free(exchange);
    process->in_flight--;
}

bool exchange_answer(struct responder *responder, struct exchange *exchange)
{
    struct process *process = responder->process;
    int64_t began = clock_steady_microseconds();
    struct scope *scope = scope_new(NULL, process->config, NULL);
    struct request req;
    struct response res;

    request_init(&req, scope, responder, &exchange->fcgi, &exchange->memo);
    if (exchange->memo.resumed)
        req.memo->deadline = clock_sooner(req.memo->deadline,
                                          scope->now + req.memo->steady_deadline - clock_steady());
    log_set_request(&req.logged);
    response_init(&res, scope);
    response_header(&res, "X-Request-Id", scope->request_id);
    process->program->start_reply(&req, &res);

    const struct problem *problem =
        process->config ? process->program->dispatch(&req, &res) : process_unready(process, scope);

    problem = store_outcome(scope, problem);
    if (problem)
        explain(process->program, &req, &res, problem);
    drain(&req);

    bool answered = problem || !res.waits;

    exchange->watch = res.watch;
    exchange->memo.resumed = true;
    if (answered && !text_equal(req.path, POOL_WARM_PATH))
        vitals_count_reply(res.status, clock_steady_microseconds() - began);
    if (answered)
        response_send(&res, &req, process->server);
    log_set_request(NULL);
    end_scope(scope);
    if (answered)
        finish(process, exchange);
    return answered;
}

struct exchange *exchange_accept(void)
{
    struct exchange *exchange = must(calloc(1, sizeof(*exchange)));

    FCGX_InitRequest(&exchange->fcgi, 0, 0);
    if (FCGX_Accept_r(&exchange->fcgi) == 0)
        return exchange;
    free(exchange);
    return NULL;
}
