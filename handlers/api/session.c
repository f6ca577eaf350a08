/* Signing in to the web pages, and out. */
#include "core/base/fields.h"
#include "handlers/api/cookie.h"
#include "handlers/api/handlers.h"

const struct problem *session_post(struct request *req, struct response *res)
{
    struct scope *scope = req->scope;
    struct session session;
    struct proof proof = {0};
    const char *earlier;

    TRY(cookie_check_origin(req));
    TRY(cookie_read(req, &earlier));
    TRY(fields_read(scope, req->json,
                    FIELDS(OPTIONAL("code", &proof.code), OPTIONAL("key", &proof.key))));
    if (!proof.code == !proof.key)
        return problem_new(scope, PROBLEM_INVALID, proof.code ? "invalid_field" : "missing_field",
                           "Give either \"key\", or the \"code\" of a sign-in link.");
    TRY(session_start(scope, &proof, &session));
    if (earlier)
        TRY(session_end(scope, earlier));
    cookie_write(res, &session);
    return respond_json(res, 201, key_to_json(scope, &session.key));
}

const struct problem *session_get(struct request *req, struct response *res)
{
    return respond_json(res, 200, key_to_json(req->scope, &req->key));
}

const struct problem *session_delete(struct request *req, struct response *res)
{
    const char *secret;

    TRY(cookie_check_origin(req));
    TRY(cookie_read(req, &secret));
    if (secret)
        TRY(session_end(req->scope, secret));
    cookie_write(res, NULL);
    return respond_empty(res, 204);
}
