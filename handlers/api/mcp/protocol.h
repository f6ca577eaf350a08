/* One JSON-RPC message of MCP, in the revisions that begin with `initialize` and in 2026-07-28,
 * where each request stands alone. There are no sessions in either. */
#pragma once

#include "fcgi/response.h"

enum rpc_error {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_SUCH_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_HEADER_MISMATCH = -32020,
    RPC_UNSUPPORTED_VERSION = -32022,
};

struct message {
    const struct json *json;
    bool too_large_to_wait;
    struct call *call; /* a child of the message, once a tool has been called */
};

struct answer {
    int status;
    const struct json *json; /* NULL for a notification, or while res->waits */
};

/* `id` and `data` may be NULL. */
struct answer answer_error(const void *ctx, int status, const struct json *id, enum rpc_error code,
                           const char *text, const struct json *data);

struct answer message_answer(struct request *req, struct response *res, struct message *message);
