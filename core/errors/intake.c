#include "core/errors/intake.h"

#include <string.h>

#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/errors/allowance.h"
#include "core/errors/counts.h"
#include "core/errors/search.h"
#include "core/errors/turnstile.h"
#include "sql/store.h"

/* One transaction ends at the first of these, so that other writers get their turn. Time plays no
 * part: a batch within both is always stored whole or not at all. */
enum {
    TURN_ERRORS = 1000,
    TURN_BYTES = 400000,
};

enum {
    MAX_IDEMPOTENCY_KEY = 255,
    MEMO_SIZE = 1024,
};

struct intake {
    const struct intake_order *order;
    const char *body_sha256;
    int64_t *ids;
    size_t position; /* how many entries are stored */
};

/* The group of a key, for one transaction: after that, retention may have removed the group. */
struct memo {
    int64_t key;
    int64_t group_id;
};

static int64_t group_of(struct scope *scope, struct memo *memos, const struct entry *entry)
{
    struct memo *memo = &memos[entry->likeness.key % MEMO_SIZE];

    if (!memo->group_id || memo->key != entry->likeness.key)
        *memo = (struct memo){entry->likeness.key,
                              likeness_group(scope, &entry->likeness, &entry->error)};
    return memo->group_id;
}

/* An id is taken only if its serial's low bits have come round again in the same millisecond. */
static void insert(struct scope *scope, struct error *error, int64_t time, int64_t serial)
{
    do
        error->id = FIRST_ID_AT(time++) | (serial & LAST_ID_AT(INT64_C(0)));
    while (!store_run(scope, Q_error_insert,
                      IN(error->id, error->group_id, error->level, error->received_at,
                         error->source, error->environment, error->release, error->trace_id,
                         error->message, error->stack, error->context)) &&
           !scope->store_failure);
}

/* Returns how many it stored. */
static size_t store_some(struct scope *scope, const struct intake *intake)
{
    const struct error_batch *batch = intake->order->batch;
    struct memo *memos = NEW_ARRAY(scope, struct memo, MEMO_SIZE);
    struct errors stored = {0};
    int64_t serial = 0;
    size_t bytes = 0;

    store_get(scope, Q_error_serial, NULL, OUT(&serial));
    do {
        const struct entry *entry = &batch->entries[intake->position + stored.count];
        struct error error = entry->error;

        error.group_id = group_of(scope, memos, entry);
        insert(scope, &error, entry->time, ++serial);
        intake->ids[intake->position + stored.count] = error.id;
        APPEND(memos, stored.items, stored.count, error);
        bytes += error_size(&error);
    } while (intake->position + stored.count < batch->count && stored.count < TURN_ERRORS &&
             bytes < TURN_BYTES);
    store_run(scope, Q_error_serial_set, IN(serial));
    counts_add(scope, stored);
    search_add(scope, stored);
    talloc_free(memos);
    return stored.count;
}

/* Takes over what an earlier sending of the same request stored from this position on. */
static const struct problem *follow_receipts(struct scope *scope, struct intake *intake)
{
    const struct intake_order *order = intake->order;
    const char *body_sha256;
    struct bytes ids;

    while (order->idempotency_key &&
           store_get(scope, Q_error_receipt,
                     IN(order->key->id, order->idempotency_key, (int64_t)intake->position),
                     OUT(&body_sha256, &ids))) {
        size_t count = ids.length / sizeof(*intake->ids);

        if (!text_equal(body_sha256, intake->body_sha256) ||
            count > order->batch->count - intake->position)
            return problem_new(scope, PROBLEM_CONFLICT, "idempotency_key_reused",
                               "This Idempotency-Key came before with another body. Use a new "
                               "one for each batch.");
        memcpy(intake->ids + intake->position, ids.data, ids.length);
        intake->position += count;
    }
    return NULL;
}

static const struct problem *take_turn(struct scope *scope, void *state)
{
    struct intake *intake = state;
    const struct intake_order *order = intake->order;

    TRY(follow_receipts(scope, intake));
    if (intake->position == order->batch->count)
        return NULL;
    if (!intake->position)
        TRY(allowance_spend(scope, order->key, order->batch->count));

    size_t count = store_some(scope, intake);
    struct bytes ids = {(const char *)(intake->ids + intake->position), count * sizeof(int64_t)};

    if (order->idempotency_key)
        store_run(scope, Q_error_receipt_insert,
                  IN(order->key->id, order->idempotency_key, (int64_t)intake->position,
                     intake->body_sha256, scope->now, ids));
    intake->position += count;
    return NULL;
}

const struct problem *intake_store(struct scope *scope, const struct intake_order *order,
                                   const int64_t **ids)
{
    const char *name = order->idempotency_key;
    struct intake intake = {
        .order = order,
        .body_sha256 = name ? sha256_hex(scope, order->body) : NULL,
        .ids = NEW_ARRAY(scope, int64_t, order->batch->count),
    };

    if (name && (!*name || strlen(name) > MAX_IDEMPOTENCY_KEY))
        return problem_new(scope, PROBLEM_INVALID, "invalid_idempotency_key",
                           "An Idempotency-Key takes 1 to %d bytes.", MAX_IDEMPOTENCY_KEY);
    while (intake.position < order->batch->count)
        TRY(turnstile_run(scope, take_turn, &intake));
    *ids = intake.ids;
    return NULL;
}
