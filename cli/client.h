/* One HTTP request and its reply, on a connection that is kept. Redirects are not followed. */
#pragma once

#include <curl/curl.h>
#include <signal.h>

#include "cli/command.h"

struct client {
    CURL *curl;
    struct bytes authorities; /* the certificates to trust, or empty for the system's */
    const char *address;      /* to connect to, whatever the name; may be NULL */
    /* While this is set, requests are broken off. May be NULL. */
    const volatile sig_atomic_t *interrupted;
};

/* What a request may leave unverified. It must then carry no secret. */
enum {
    ANY_ISSUER = 1 << 0,
    ANY_NAME = 1 << 1,
};

struct client_request {
    const char *method;
    const struct origin *origin;
    const char *path;
    struct texts headers;
    struct bytes body;
    bool chunked;              /* over HTTP/1.1, with no length */
    bool handshake_only;       /* gives `certificates`, and asks nothing */
    int unverified;            /* for a handshake */
    struct progress *progress; /* is moved on by the bytes sent; may be NULL */
};

struct client_reply {
    CURLcode outcome;
    const char *breakage; /* NULL if a whole reply came, or a refusal */
    long status;
    long version; /* a CURL_HTTP_VERSION_ */
    int64_t retry_after_seconds;
    struct json *headers; /* by lower-case name, with ", " between repeated ones */
    struct bytes body;
    struct json *certificates; /* the server's own first; each has fields as `headers` does */
};

/* Takes --ca-file, or $SSL_CERT_FILE, and --address. The file is read now. */
MUST_USE const struct problem *client_open(const void *ctx, const struct options *options,
                                           struct client **client);

struct client_reply client_send(const void *ctx, struct client *client,
                                const struct client_request *request);

/* NULL if it is unset or empty. */
const char *from_environment(const char *name);
