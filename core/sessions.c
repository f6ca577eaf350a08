#include "core/sessions.h"

#include "core/base/crypto.h"
#include "sql/store.h"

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
    store_run(scope, Q_session_delete_expired, IN(scope->now));
    store_run(scope, Q_session_insert,
              IN(hash(scope, session->secret), key->id, kind, session->expires_at));
    return NULL;
}

static bool find_key(struct scope *scope, enum secret_kind kind, const char *secret,
                     struct key *key)
{
    int64_t key_id;

    return store_get(scope, Q_session_key, IN(hash(scope, secret), kind, scope->now),
                     OUT(&key_id)) &&
           key_find(scope, key_id, key);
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

static const struct problem *trade_code(struct scope *scope, const char *code,
                                        struct session *session)
{
    if (!find_key(scope, SECRET_OF_LINK, code, &session->key))
        return problem_new(scope, PROBLEM_UNAUTHENTICATED, "invalid_login_link",
                           "This sign-in link has been used, or has expired. Get another with "
                           "`saferoom login-link`, or paste a key.");
    store_run(scope, Q_session_delete, IN(hash(scope, code)));
    return issue(scope, SECRET_OF_COOKIE, session);
}

const struct problem *session_start_with_code(struct scope *scope, const char *code,
                                              struct session *session)
{
    TRY(store_begin(scope));
    return store_end(scope, trade_code(scope, code, session));
}

static const struct problem *trade_key(struct scope *scope, const char *key_secret,
                                       struct session *session)
{
    TRY(key_authenticate(scope, key_secret, &session->key));
    return issue(scope, SECRET_OF_COOKIE, session);
}

const struct problem *session_start_with_key(struct scope *scope, const char *key_secret,
                                             struct session *session)
{
    TRY(store_begin(scope));
    return store_end(scope, trade_key(scope, key_secret, session));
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
    TRY(store_begin(scope));
    store_run(scope, Q_session_delete, IN(hash(scope, secret)));
    return store_end(scope, NULL);
}
