/* A Saferoom server, local or not, as the commands that use its API see it. */
#pragma once

#include "cli/client.h"

/* For `takes` and `help` of those commands. */
#define REMOTE_OPTIONS "url key-file ca-file json"
#define REMOTE_HELP                                                                                \
    "  --url URL        the server; by default $SAFEROOM_URL\n"                                    \
    "  --key-file FILE  holds the key; by default the key is $SAFEROOM_KEY\n"                      \
    "  --ca-file FILE   the certificate authority to trust; by default $SSL_CERT_FILE\n"           \
    "  --json           print JSON\n"
#define PROJECT_HELP "  --project NAME   by default $SAFEROOM_PROJECT, or \"default\"\n"

struct remote {
    struct origin origin;
    const char *key;
    const char *project;
    struct client *client;
};

struct remote_call {
    const char *method;
    const char *path; /* from /api/v1, percent-encoded */
    const struct json *json;
    struct bytes body; /* if there is no `json` */
    const char *idempotency_key;
    bool chunked;
    struct progress *progress; /* is moved on by the bytes sent; may be NULL */
};

/* Refuses to send the key over plain http, unless that is to this machine. */
MUST_USE const struct problem *remote_open(const void *ctx, const struct options *options,
                                           struct remote **remote);

/* Tries again for a while if the server is busy. A refusal becomes a problem with the server's code
 * and detail, and its whole document as `extra`. `reply` may be NULL. */
MUST_USE const struct problem *remote_call(const void *ctx, struct remote *remote,
                                           const struct remote_call *call,
                                           const struct json **reply);

/* The same, for a reply that is not JSON. */
MUST_USE const struct problem *remote_fetch(const void *ctx, struct remote *remote,
                                            const struct remote_call *call, struct bytes *body);

/* Sends it once, and leaves the reply for the caller to judge. */
struct client_reply remote_send(const void *ctx, struct remote *remote,
                                const struct remote_call *call);

#define CALL(...) (&(const struct remote_call){__VA_ARGS__})

/* /projects/NAME, and then `rest`. */
const char *remote_project_path(const void *ctx, const struct remote *remote, const char *rest);
const char *remote_port_path(const void *ctx, const struct remote *remote, int64_t port,
                             const char *rest);

/* These two read what a server sent, and give nothing if it is not of that type. */
struct json reply_list(const struct json *object, const char *name);
const char *reply_text(const struct json *object, const char *name);
