/* Requests that wait for news. The handler says what for, and runs again when it may have come:
 *
 *     if (nothing_yet && waiting_allowed(req, WAITER_VIEWER))
 *         return respond_later(req, res, watch);
 *
 * The request is dispatched afresh, key and all, but without its body. Only req->memo carries over.
 * Under lighttpd it is parked and has no thread. Under mod_fcgid it holds a process, so all waiters
 * together get at most half the pool. */
#pragma once

#include "fcgi/response.h"

enum {
    LONGEST_WAIT_MS = 25000,
    WAITING_RETRY_MS = 250
};

enum waiter {
    WAITER_VIEWER, /* may not take the last places */
    WAITER_AGENT,
};

/* Sets the request's deadline, the first time round, to `wait_ms` from now, or LONGEST_WAIT_MS. */
MUST_USE const struct problem *waiting_limit(struct request *req, int64_t wait_ms);

/* Takes a place for the request, unless it has one. If this is false, answer now, and tell the
 * caller to ask again in WAITING_RETRY_MS. */
bool waiting_allowed(struct request *req, enum waiter waiter);

/* Waits until the watch ends, or the request's deadline does. */
const struct problem *respond_later(const struct request *req, struct response *res,
                                    struct watch watch);

/* A crowd that is woken together mostly asks the same thing, so one answer can serve it. That is as
 * if it had been sent to all at once, since all were already waiting when it was made. `question`
 * must tell everything that the answer depends on, once the caller's key has been checked. */
void waiting_share(const struct request *req, const char *question, const struct response *res);
/* Replies with the JSON that was shared for `question`, or returns false. */
bool waiting_recall(const struct request *req, const char *question, struct response *res);
