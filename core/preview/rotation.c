#include "core/preview/rotation.h"

#include "core/audit.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/expiry.h"
#include "core/preview/token.h"

enum {
    MARGIN_MS = 100,
    /* The rest of a keyring's places are for rotations after a leak, and for restores. */
    USUAL_MOST_KEYS = MAX_LINK_KEYS / 2
};

static const struct problem *add_key(struct scope *scope, int64_t most, struct bytes *secret)
{
    int64_t count = 0;

    *secret = random_bytes(scope, LINK_KEY_BYTES);
    store_run(scope, Q_link_key_delete_unused, IN(scope->now - MINUTE_MS));
    store_get(scope, Q_link_key_count, NULL, OUT(&count));
    if (count >= most)
        return problem_new(scope, PROBLEM_CONFLICT, "too_many_signing_keys",
                           "Live links still need %d signing keys. Wait for some to expire, or "
                           "rotate as after a leak, which ends them all.",
                           (int)count);
    store_run(scope, Q_link_key_insert, IN(*secret, scope->now));
    return NULL;
}

static const struct problem *promote(struct scope *scope, struct bytes secret,
                                     struct rotation *rotation)
{
    store_run(scope, Q_link_key_retire, NULL);
    if (!store_run(scope, Q_link_key_promote, IN(secret)))
        return problem_new(scope, PROBLEM_CONFLICT, "rotation_overtaken",
                           "Another rotation overtook this one, which changed nothing. Try again.");
    store_get(scope, Q_link_key_old_links, IN(scope->now),
              OUT(&rotation->links_kept, &rotation->old_keys_until));
    if (rotation->leaked) {
        store_run(scope, Q_link_key_end_old_links, NULL);
        *rotation = (struct rotation){.leaked = true, .links_ended = rotation->links_kept};
    }
    store_run(scope, Q_link_key_delete_unused,
              IN(rotation->leaked ? INT64_MAX : scope->now - MINUTE_MS));
    return NULL;
}

static const struct problem *finish(struct scope *scope, struct bytes secret,
                                    struct rotation *rotation)
{
    TRY(promote(scope, secret, rotation));
    audit_record(scope, &(struct audit_act){.action = AUDIT_SIGNING_KEY_ROTATED,
                                            .details = rotation_to_json(scope, rotation)});
    return NULL;
}

const struct problem *rotation_run(struct scope *scope, struct rotation *rotation)
{
    struct bytes secret;

    TRY(store_begin(scope));
    TRY(store_end(scope,
                  add_key(scope, rotation->leaked ? MAX_LINK_KEYS : USUAL_MOST_KEYS, &secret)));
    for (int64_t known_at = clock_steady() + KEYRING_LIFE_MS + MARGIN_MS;
         clock_steady() < known_at;)
        clock_sleep(MARGIN_MS);
    TRY(store_begin(scope));
    return store_end(scope, finish(scope, secret, rotation));
}

const struct problem *rotation_run_offline(struct scope *scope)
{
    struct bytes secret;

    TRY(add_key(scope, MAX_LINK_KEYS, &secret));
    return promote(scope, secret, &(struct rotation){0});
}

struct json *rotation_to_json(const void *ctx, const struct rotation *rotation)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "leaked", rotation->leaked);
    JSON_SET(json, "links_ended", rotation->links_ended);
    JSON_SET(json, "links_kept", rotation->links_kept);
    JSON_SET(json, "old_keys_until", json_of_time(json, rotation->old_keys_until));
    return json;
}

const struct problem *rotation_sweep(struct scope *scope)
{
    return expiry_run(scope, Q_link_key_delete_unused, IN(scope->now - MINUTE_MS));
}
