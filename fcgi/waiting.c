#include "fcgi/waiting.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/seats.h"
#include "fcgi/process.h"

enum {
    LONGEST_SLEEP_MS = 500, /* how soon a waiter notices that its process is stopping */
    PLACES_FOR_AGENTS = 256,
    CONNECTIONS_FOR_OTHERS = 1024,
};

/* Under mod_fcgid, a place is a seat among all the processes, each of which has one request. */
static int seats = -1;
static int64_t own_seat;

static struct {
    pthread_mutex_t lock;
    bool started;
    struct exchange *arrivals;
    int64_t wakes_at;
    atomic_long places_taken;
} parking = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Less a quarter, or `most_kept`, which is left for others. */
static int64_t sparing(int64_t count, int64_t most_kept)
{
    return count / 4 < most_kept ? count * 3 / 4 : count - most_kept;
}

static int64_t share_of(enum waiter waiter, int64_t places)
{
    return waiter == WAITER_AGENT ? places : sparing(places, PLACES_FOR_AGENTS);
}

static bool take_process_place(struct scope *scope, enum waiter waiter)
{
    int64_t places = scope->config->server_processes / 2;
    int64_t shared = share_of(WAITER_VIEWER, places);

    if (seats < 0)
        seats = seats_open(CONCAT(scope, scope->config->data_dir, "/waiters"));
    /* Agents start with the seats that viewers never reach. */
    own_seat = waiter == WAITER_AGENT ? seat_take_any(seats, shared, places - shared) : -1;
    if (own_seat < 0)
        own_seat = seat_take_any(seats, 0, shared);
    return own_seat >= 0;
}

/* lighttpd takes a third as many connections as it may have descriptors. We are given its limit. */
static bool take_parking_place(enum waiter waiter)
{
    struct rlimit descriptors = {0};

    getrlimit(RLIMIT_NOFILE, &descriptors);

    int64_t connections =
        (descriptors.rlim_cur > INT32_MAX ? INT32_MAX : (int64_t)descriptors.rlim_cur) / 3;

    if (++parking.places_taken <= share_of(waiter, sparing(connections, CONNECTIONS_FOR_OTHERS)))
        return true;
    parking.places_taken--;
    return false;
}

bool waiting_allowed(struct request *req, enum waiter waiter)
{
    const struct process *process = req->responder->process;

    if (process->stopping)
        return false;
    if (!req->memo->has_place)
        req->memo->has_place = process->server == SERVER_APACHE
                                   ? take_process_place(req->scope, waiter)
                                   : take_parking_place(waiter);
    return req->memo->has_place;
}

void waiting_release(struct process *process, struct memo *memo)
{
    if (memo->has_place && process->server == SERVER_APACHE)
        seat_leave(seats, own_seat);
    else if (memo->has_place)
        parking.places_taken--;
    memo->has_place = false;
    TALLOC_FREE(memo->kept);
}

const struct problem *waiting_limit(struct request *req, int64_t wait_ms)
{
    if (wait_ms < 0)
        return problem_new(req->scope, PROBLEM_INVALID, "invalid_field",
                           "\"wait_ms\" cannot be negative.");
    if (req->memo->resumed)
        return NULL;
    req->memo->deadline = req->scope->now + clock_sooner(wait_ms, LONGEST_WAIT_MS);
    req->memo->steady_deadline = clock_steady() + clock_sooner(wait_ms, LONGEST_WAIT_MS);
    return NULL;
}

const struct problem *respond_later(const struct request *req, struct response *res,
                                    struct watch watch)
{
    int64_t wait = clock_sooner(watch.until, req->memo->deadline) - req->scope->now;

    res->waits = true;
    res->watch = watch;
    /* From here on, it is a time on the steady clock. */
    res->watch.until = clock_sooner(clock_steady() + wait, req->memo->steady_deadline);
    return NULL;
}

struct shared_answer {
    const char *question;
    struct bytes body;
};

void waiting_share(const struct request *req, const char *question, const struct response *res)
{
    struct responder *responder = req->responder;
    struct bytes body = res->body.bytes;

    if (!responder->shares)
        return;
    talloc_free(responder->shared);

    struct shared_answer *shared = responder->shared = NEW(responder, struct shared_answer);

    shared->question = CONCAT(shared, question);
    shared->body = (struct bytes){text_copy(shared, body.data, body.length), body.length};
}

bool waiting_recall(const struct request *req, const char *question, struct response *res)
{
    const struct shared_answer *shared = req->responder->shared;

    if (!shared || !text_equal(shared->question, question))
        return false;
    respond_bytes(res, 200, "application/json", shared->body);
    return true;
}

static bool is_over(const struct process *process, const struct watch *watch, int64_t now)
{
    return process->stopping || now >= watch->until ||
           signal_read(process->config, watch->topic) != watch->seen;
}

/* Answers those whose wait is over. Returns when the first of the others is due. */
static int64_t attend(struct responder *responder, struct exchange **parked)
{
    int64_t now = clock_steady();
    int64_t due = now + LONGEST_SLEEP_MS;

    for (struct exchange **link = parked; *link;) {
        struct exchange *exchange = *link;
        struct exchange *next = exchange->next;

        if (is_over(responder->process, &exchange->watch, now) &&
            exchange_answer(responder, exchange)) {
            *link = next;
        } else {
            due = clock_sooner(due, exchange->watch.until);
            link = &exchange->next;
        }
    }
    TALLOC_FREE(responder->shared);
    return due;
}

static void *run_parking(void *process)
{
    struct responder *responder = NEW(NULL, struct responder);
    const struct config *config = ((struct process *)process)->config;
    struct exchange *parked = NULL;

    responder->process = process;
    responder->shares = true;
    for (;;) {
        uint32_t seen = signal_read(config, SIGNAL_ANY);
        int64_t due = attend(responder, &parked);

        pthread_mutex_lock(&parking.lock);
        for (struct exchange *arrival; (arrival = parking.arrivals); due = 0) {
            parking.arrivals = arrival->next;
            arrival->next = parked;
            parked = arrival;
        }
        parking.wakes_at = due;
        pthread_mutex_unlock(&parking.lock);
        signal_wait(config, SIGNAL_ANY, seen, due - clock_steady());
    }
    return NULL;
}

static void park(struct process *process, struct exchange *exchange)
{
    struct watch watch = exchange->watch;
    pthread_t thread;

    pthread_mutex_lock(&parking.lock);
    if (!parking.started && pthread_create(&thread, NULL, run_parking, process) != 0)
        abort();
    parking.started = true;
    exchange->next = parking.arrivals;
    parking.arrivals = exchange;

    bool urgent = is_over(process, &watch, parking.wakes_at);

    pthread_mutex_unlock(&parking.lock);
    if (urgent)
        signal_raise(process->config, SIGNAL_ANY);
}

void waiting_hold(struct responder *responder, struct exchange *exchange)
{
    struct process *process = responder->process;
    const struct watch *watch = &exchange->watch;

    if (process->server == SERVER_LIGHTTPD) {
        park(process, exchange);
        return;
    }
    do {
        while (!is_over(process, watch, clock_steady()))
            signal_wait(process->config, watch->topic, watch->seen,
                        clock_sooner(watch->until - clock_steady(), LONGEST_SLEEP_MS));
    } while (!exchange_answer(responder, exchange));
}
