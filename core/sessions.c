#include "core/sessions.h"

#include "core/audit.h"
#include "core/base/crypto.h"
#include "core/expiry.h"
#include "core/rates.h"

enum {
    SECRET_BYTES = 24
};

enum secret_kind {
    SECRET_OF_COOKIE,
    SECRET_OF_LINK,
};

static const char *hash(const void *ctx, const char *secret)
{
    return sha256_hex(ctx, bytes_of(secret));
}

/* Gives `session`, which has its key, a secret that expires no later than that key. */
static const struct problem *issue(struct scope *scope, enum secret_kind kind,
                                   struct session *session)
{
    const struct config *config = scope->config;
    const struct key *key = &session->key;

    if (!(key->role & (unsigned)ROLES_THAT_SIGN_IN))
        return problem_new(scope, PROBLEM_FORBIDDEN, "role_not_allowed",
                           "The pages have nothing for the %s role. Use an admin, agent or "
                           "operator key.",
                           role_name(key->role));
    session->secret = hex_encode(scope, random_bytes(scope, SECRET_BYTES));
    session->expires_at =
        scope->now + (kind == SECRET_OF_LINK ? config->login_link_ttl : config->session_ttl);
    if (key->expires_at && key->expires_at < session->expires_at)
        session->expires_at = key->expires_at;
    store_run(scope, Q_session_insert,
              IN(id_new(scope->now), hash(scope, session->secret), key->id, kind, scope->now,
                 session->expires_at));
    return NULL;
}

/* Makes the key the scope's actor. */
static bool find_key(struct scope *scope, enum secret_kind kind, const char *secret,
                     struct key *key)
{
    int64_t key_id;
    int64_t id;

    if (!store_get(scope, Q_session_by_hash, IN(hash(scope, secret), kind, scope->now),
                   OUT(&id, &key_id)) ||
        !key_find(scope, key_id, key))
        return false;
    key->session_id = id;
    scope->key_id = key_id;
    return true;
}

const struct problem *session_make_link(struct scope *scope, const struct key *key,
                                        struct login_link *link)
{
    struct session code = {.key = *key};

    TRY(store_begin(scope));
    TRY(store_end(scope, issue(scope, SECRET_OF_LINK, &code)));
    link->url = CONCAT(scope, scope->config->app_origin.text, "/login#code=", code.secret);
    link->expires_at = code.expires_at;
    return NULL;
}

static const struct problem *prove(struct scope *scope, const struct proof *proof, struct key *key)
{
    if (proof->key)
        return key_prove(scope, proof->key, key);
    if (find_key(scope, SECRET_OF_LINK, proof->code, key))
        return NULL;
    return store_outcome(scope, problem_new(scope, PROBLEM_UNAUTHENTICATED, "invalid_login_link",
                                            "This sign-in link has been used, or has expired. Get "
                                            "another with `saferoom login-link`, or paste a key."));
}

static void audit_attempt(struct scope *scope, enum audit_action action, const struct proof *proof)
{
    struct json *details = json_object(scope);

    JSON_SET(details, "with", proof->key ? "key" : "link");
    audit_record(scope, &(struct audit_act){.action = action, .details = details});
}

/* Anybody can cause these entries, so they are few, and are not synced. */
static const struct problem *refuse(struct scope *scope, const struct proof *proof,
                                    const struct problem *failure)
{
    const struct problem *problem = rate_count_failure(scope, RATE_SIGN_INS, failure);

    if (problem == failure && !rate_spend(scope, RATE_AUDITED_SIGN_INS, "", 1)) {
        TRY(store_begin_unsynced(scope));
        audit_attempt(scope, AUDIT_SESSION_REFUSED, proof);
        TRY(store_end(scope, NULL));
    }
    return problem;
}

static const struct problem *start(struct scope *scope, const struct proof *proof,
                                   struct session *session)
{
    TRY(prove(scope, proof, &session->key));
    if (!proof->key)
        store_run(scope, Q_session_delete, IN(session->key.session_id));
    audit_attempt(scope, AUDIT_SESSION_STARTED, proof);
    return issue(scope, SECRET_OF_COOKIE, session);
}

/* The proof is also tried before the transaction, so that a wrong one holds up no writer. */
const struct problem *session_start(struct scope *scope, const struct proof *proof,
                                    struct session *session)
{
    const struct problem *failure = prove(scope, proof, &session->key);

    if (failure)
        return failure->kind == PROBLEM_UNAUTHENTICATED ? refuse(scope, proof, failure) : failure;
    TRY(store_begin(scope));
    return store_end(scope, start(scope, proof, session));
}

const struct problem *session_authenticate(struct scope *scope, const char *secret, struct key *key)
{
    if (find_key(scope, SECRET_OF_COOKIE, secret, key))
        return NULL;
    return store_outcome(scope, problem_new(scope, PROBLEM_UNAUTHENTICATED, "signed_out",
                                            "Your session has ended. Sign in again."));
}

const struct problem *session_end(struct scope *scope, const char *secret)
{
    struct key key;

    if (!find_key(scope, SECRET_OF_COOKIE, secret, &key))
        return NULL;
    TRY(store_begin(scope));
    if (store_run(scope, Q_session_delete, IN(key.session_id)))
        audit_record(scope, &(struct audit_act){.action = AUDIT_SESSION_ENDED});
    return store_end(scope, NULL);
}

const struct problem *session_sweep(struct scope *scope)
{
    return expiry_run(scope, Q_session_delete_expired, IN(scope->now));
}
