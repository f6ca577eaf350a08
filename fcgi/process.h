/* What the files that run a FastCGI process share. Handlers do not include this. */
#pragma once

#include <stdatomic.h>

#include "fcgi/program.h"

struct process {
    const struct program *program;
    const struct config *config; /* NULL if the process could not be made ready */
    const struct problem *unready;
    enum web_server server;
    void *memory; /* owns what was made at the start */
    int pool;
    int folder; /* the one that it may write */
    atomic_int in_flight;
    atomic_bool stopping;
};

/* One thread's share of the process. */
struct responder {
    struct process *process;
    /* The parking thread's alone: the last answer that it shared, until its round ends. */
    bool shares;
    struct shared_answer *shared;
};

/* A request, from when it is accepted until it is answered. It can pass between threads. */
struct exchange {
    FCGX_Request fcgi;
    struct memo memo;
    struct watch watch;
    struct exchange *next;
};

/* The answer of a process that has no config. Once the cause may be mended, it also stops the
 * process, for the web server to start another. */
const struct problem *process_unready(const struct process *process, struct scope *scope);

/* NULL if the listening socket has failed. */
struct exchange *exchange_accept(void);

/* Dispatches the request, and answers and frees it, or returns false if it is to wait. */
bool exchange_answer(struct responder *responder, struct exchange *exchange);

/* Sees a waiting request through to its answer: here under mod_fcgid, else on the parking thread.
 */
void waiting_hold(struct responder *responder, struct exchange *exchange);

/* Gives up the request's place, if it has one, and what it kept. */
void waiting_release(struct process *process, struct memo *memo);
