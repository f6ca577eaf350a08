/* MCP's Streamable HTTP transport. Every reply is plain JSON. */
#include "core/base/memory.h"
#include "fcgi/waiting.h"
#include "handlers/api/handlers.h"
#include "handlers/api/mcp/protocol.h"

enum {
    LARGEST_WAITING_BODY = 1 << 20,
    LARGEST_BATCH = 32
};

/* The body, kept in req->memo while a tool waits. Revision 2025-03-26 allows a batch. */
struct post {
    const struct json *body;
    bool large;
    int64_t deadline;
    struct message *message; /* the one under way */
    size_t done;
    struct buffer answers; /* to a batch, each after "[" or "," */
};

static const struct problem *respond(struct response *res, struct answer answer)
{
    return answer.json ? respond_json(res, answer.status, answer.json)
                       : respond_empty(res, answer.status);
}

static struct answer advance(struct request *req, struct response *res, struct post *post,
                             const struct json *json)
{
    req->memo->resumed = post->message;
    if (!post->message) {
        post->message = NEW(post, struct message);
        *post->message = (struct message){.json = json, .too_large_to_wait = post->large};
    }
    return message_answer(req, res, post->message);
}

/* The messages run in turn, and together wait no longer than one may. */
static const struct problem *answer_batch(struct request *req, struct response *res,
                                          struct post *post)
{
    for (; post->done < post->body->count; post->done++) {
        struct answer answer = advance(req, res, post, post->body->members[post->done].value);

        if (res->waits) {
            if (req->memo->deadline > post->deadline)
                req->memo->deadline = post->deadline;
            return respond_later(req, res, res->watch);
        }
        if (answer.json)
            buffer_add_format(&post->answers, "%c%s", post->answers.length ? ',' : '[',
                              json_encode(req->scope, answer.json).data);
        TALLOC_FREE(post->message);
    }
    if (!post->answers.length)
        return respond_empty(res, 202);
    buffer_add_text(&post->answers, "]\n");
    return respond_bytes(res, 200, "application/json", buffer_bytes(&post->answers));
}

static struct answer read_post(struct request *req, struct post *post)
{
    const struct problem *unread = json_parse(post, req->body, &post->body);
    const char *version = request_variable(req, "HTTP_MCP_PROTOCOL_VERSION");

    post->large = req->body.length > LARGEST_WAITING_BODY;
    post->deadline = req->scope->now + LONGEST_WAIT_MS;
    post->answers.ctx = post;
    if (unread)
        return answer_error(post, 400, NULL, RPC_PARSE_ERROR, unread->detail, NULL);
    if (post->body->type == JSON_ARRAY &&
        (!post->body->count || post->body->count > LARGEST_BATCH ||
         (version && !text_equal(version, "2025-03-26"))))
        return answer_error(post, 400, NULL, RPC_INVALID_REQUEST,
                            "Send one message. Only revision 2025-03-26 has batches, of 1 to 32.",
                            NULL);
    return (struct answer){0};
}

const struct problem *mcp_post(struct request *req, struct response *res)
{
    struct post *post = req->memo->kept;

    if (!post) {
        TRY(request_read_body(req, req->scope->config->batch_size, "body_too_large",
                              "limits.batch_size"));
        req->memo->kept = post = NEW(NULL, struct post);

        struct answer refusal = read_post(req, post);

        if (refusal.status)
            return respond(res, refusal);
    }
    if (post->body->type == JSON_ARRAY)
        return answer_batch(req, res, post);

    struct answer answer = advance(req, res, post, post->body);

    return res->waits ? NULL : respond(res, answer);
}
