/* The failure log of a service: one line of JSON a failure, on standard error. */
#pragma once

#include "core/base/json.h"

/* What a line says of the request that it is about. Never the URL, which may be a link. */
struct log_request {
    const char *id;
    const char *client;
    const char *method;
    const char *route; /* its pattern; NULL until one is found */
};

/* Makes problem_log() write such lines, for `program`. Until then it writes plain sentences, as
 * suits a command. Call it before any thread starts. */
void log_as_service(const char *program);

/* The request that this thread's lines are about from now on, or NULL. */
void log_set_request(const struct log_request *request);

/* For a problem that was the reply to the request. A caller's mistake is given by its code alone,
 * since its detail may quote what the caller sent. */
void log_reply(const struct problem *problem, int status);
