/* Errors in: as JSON, and from Sentry's SDKs. */
#include "handlers/api/handlers.h"

#include <string.h>

#include "core/base/crypto.h"
#include "core/errors/allowance.h"
#include "core/errors/inflate.h"
#include "core/errors/intake.h"
#include "core/errors/sentry.h"

static const struct problem *read_body(struct request *req)
{
    int64_t limit = req->scope->config->errors_body_size;

    TRY(request_read_body(req, limit, "body_too_large", "errors.body_size"));
    return inflate_body(req->scope, request_variable(req, "HTTP_CONTENT_ENCODING"), limit,
                        &req->body);
}

static const struct json *rejections_to_json(const void *ctx, const struct error_batch *batch)
{
    struct json *rejections = json_array(ctx);

    for (size_t i = 0; i < batch->rejection_count; i++) {
        struct json *rejection = json_object(rejections);

        JSON_SET(rejection, "index", batch->rejections[i].index);
        JSON_SET(rejection, "detail", batch->rejections[i].detail);
        JSON_PUSH(rejections, rejection);
    }
    return rejections;
}

/* Adds {accepted, ids, rejected} to `reply`. Rejections with nothing accepted are a problem, so
 * that a sender who reads only the status learns of them. */
static const struct problem *store(struct scope *scope, const struct intake_order *order,
                                   struct json *reply)
{
    const struct error_batch *batch = order->batch;
    struct json *id_list = json_array(reply);
    const int64_t *ids;

    TRY(intake_store(scope, order, &ids));
    for (size_t i = 0; i < batch->count; i++)
        JSON_PUSH(id_list, id_format(id_list, ids[i]));
    JSON_SET(reply, "accepted", (int64_t)batch->count);
    JSON_SET(reply, "ids", id_list);
    JSON_SET(reply, "rejected", rejections_to_json(reply, batch));
    if (batch->count || !batch->rejection_count)
        return NULL;

    struct problem *problem =
        problem_new(scope, PROBLEM_INVALID, "all_rejected", "Nothing was stored. Item 0: %s",
                    batch->rejections[0].detail);

    problem->extra = reply;
    return problem;
}

const struct problem *errors_post(struct request *req, struct response *res)
{
    struct json *reply = json_object(req->scope);
    struct error_batch batch;
    struct intake_order order = {
        .key = &req->key,
        .batch = &batch,
        .idempotency_key = request_variable(req, "HTTP_IDEMPOTENCY_KEY"),
    };

    /* A request that was already stored costs nothing, and only the store can tell that it was. */
    if (!order.idempotency_key)
        TRY(allowance_check(req->scope, &req->key));
    TRY(read_body(req));
    TRY(error_batch_read(req->scope, req->body, &batch));
    order.body = req->body;
    TRY(store(req->scope, &order, reply));
    return respond_json(res, 200, reply);
}

static const struct problem *find_sentry_secret(const struct request *req, const char **secret)
{
    static const char name[] = "sentry_key=";
    const char *header = request_variable(req, "HTTP_X_SENTRY_AUTH");
    const char *found = header ? strstr(header, name) : NULL;

    if (!found)
        return request_query(req, "sentry_key", secret);
    found += strlen(name);
    *secret = text_copy(req->scope, found, strcspn(found, ", "));
    return NULL;
}

/* A DSN is often public, so no key that can do more is taken in one. */
static const struct problem *admit_sender(struct request *req, const char *secret)
{
    if (!secret)
        return problem_new(req->scope, PROBLEM_UNAUTHENTICATED, "missing_key",
                           "Send an ingest key as sentry_key, in X-Sentry-Auth or the query, or "
                           "in the envelope's dsn.");
    TRY(key_authenticate(req->scope, secret, &req->key));
    if (req->key.role != ROLE_INGEST)
        return problem_new(req->scope, PROBLEM_FORBIDDEN, "role_not_allowed",
                           "A DSN takes only an ingest key. Make one with `saferoom key create "
                           "--role ingest`.");
    return allowance_check(req->scope, &req->key);
}

typedef const struct problem *opener(const void *ctx, struct bytes body, struct envelope *envelope);

static const struct problem *take_from_sdk(struct request *req, struct response *res,
                                           opener *open_body)
{
    struct json *reply = json_object(req->scope);
    const char *secret = NULL;
    struct envelope envelope;
    struct error_batch batch;

    TRY(find_sentry_secret(req, &secret));
    if (secret)
        TRY(admit_sender(req, secret));
    TRY(read_body(req));
    TRY(open_body(req->scope, req->body, &envelope));
    if (!secret)
        TRY(admit_sender(req, envelope.secret));
    TRY(envelope_read(req->scope, &envelope, &batch));
    JSON_SET(reply, "id", envelope.event_id);

    /* An SDK that sends an event again renews the header's time, so only the items must match. */
    struct intake_order order = {&req->key, &batch, envelope.event_id, envelope.items};

    TRY(store(req->scope, &order, reply));
    return respond_json(res, 200, reply);
}

const struct problem *errors_post_envelope(struct request *req, struct response *res)
{
    return take_from_sdk(req, res, envelope_open);
}

const struct problem *errors_post_event(struct request *req, struct response *res)
{
    return take_from_sdk(req, res, envelope_of_event);
}
