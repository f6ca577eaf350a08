#include "core/diagnosis/runs.h"

#include <string.h>

#include "core/audit.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/diagnosis/endings.h"
#include "core/diagnosis/redact.h"
#include "core/diagnosis/trail.h"
#include "core/expiry.h"
#include "core/signals.h"
#include "sql/store.h"

#define RUN_COLUMNS(r)                                                                             \
    OUT(&(r)->id, &(r)->status, &(r)->phase, &(r)->step, &(r)->attempt, &(r)->subject_kind,        \
        &(r)->subject.error_id, &(r)->subject.group_id, &(r)->subject.from, &(r)->subject.to,      \
        &(r)->question, &(r)->retry_of, &(r)->created_at, &(r)->started_at, &(r)->finished_at,     \
        &(r)->deadline_at, &(r)->wake_at, &(r)->heartbeat_at, &(r)->in_flight, &(r)->input_tokens, \
        &(r)->output_tokens, &(r)->error_code, &(r)->error_message, &(r)->diagnosis)

enum {
    LONGEST_QUESTION = 4000,
    LONGEST_IDEMPOTENCY_KEY = 255,
    FULL_QUEUE_WAIT_SECONDS = 30,
};

const struct problem *run_load(struct scope *scope, int64_t id, struct run *run)
{
    if (store_get(scope, Q_run_by_id, IN(id), RUN_COLUMNS(run)))
        return NULL;
    return problem_new(scope, PROBLEM_NOT_FOUND, "diagnosis_not_found",
                       "There is no such diagnosis. GET /diagnoses lists them.");
}

const struct problem *run_get(struct scope *scope, const char *id, struct run *run)
{
    int64_t number;

    return run_load(scope, id_parse(id, &number) ? number : 0, run);
}

static const struct problem *check_statuses(const void *ctx, const char *text)
{
    static const char all[] = "queued, running, succeeded, failed, cancelled";
    struct texts known = text_split(ctx, all, ",");
    struct texts given = text_split(ctx, text ? text : all, ",");

    for (size_t i = 0; i < given.count; i++)
        if (!texts_contain(known, given.items[i]))
            return problem_new(ctx, PROBLEM_INVALID, "invalid_status", "status is any of: %s.",
                               all);
    return NULL;
}

const struct problem *run_list(struct scope *scope, const char *statuses, struct page *page,
                               struct runs *runs)
{
    int64_t before = INT64_MAX;
    struct run run = {0};

    TRY(check_statuses(scope, statuses));
    TRY(page_after_number(scope, page, &before));

    struct rows *rows =
        statuses ? store_rows(scope, Q_run_list_by_status, IN(before, page->limit + 1, statuses))
                 : store_rows(scope, Q_run_list, IN(before, page->limit + 1));

    *runs = (struct runs){0};
    while (rows_next(rows, RUN_COLUMNS(&run)))
        APPEND(scope, runs->items, runs->count, run);
    if (page_overflowed(page, &runs->count))
        page->next = page_number(scope, runs->items[runs->count - 1].id);
    return NULL;
}

/* Sets `id` if the caller has sent this order before. */
static const struct problem *find_repeat(struct scope *scope, const struct run_caller *caller,
                                         const char *order_sha256, int64_t *id)
{
    const char *key = caller->idempotency_key;
    const char *first_sha256 = order_sha256;

    if (key && (strlen(key) > LONGEST_IDEMPOTENCY_KEY || !utf8_is_valid(bytes_of(key))))
        return problem_new(scope, PROBLEM_INVALID, "invalid_idempotency_key",
                           "An Idempotency-Key is text of at most %d bytes.",
                           LONGEST_IDEMPOTENCY_KEY);
    store_get(scope, Q_run_by_idempotency_key, IN(caller->key_id, key), OUT(id, &first_sha256));
    if (!text_equal(first_sha256, order_sha256))
        return problem_new(
            scope, PROBLEM_CONFLICT, "idempotency_key_reused",
            "This Idempotency-Key was used for a different request. Send a new one.");
    return NULL;
}

/* Queues a run with the subject, question and retry_of in `run`, and sets its id. */
static void audit_order(struct scope *scope, const struct run *run)
{
    struct json *details = json_object(scope);

    JSON_SET(details, "subject_kind", run->subject_kind);
    if (run->retry_of)
        JSON_SET(details, "retry_of", id_format(details, run->retry_of));
    audit_record(scope, &(struct audit_act){.action = run->retry_of ? AUDIT_DIAGNOSIS_RETRIED
                                                                    : AUDIT_DIAGNOSIS_REQUESTED,
                                            .subject_id = run->id,
                                            .details = details});
}

static const struct problem *enqueue(struct scope *scope, const struct run_caller *caller,
                                     const char *order_sha256, struct run *run)
{
    int64_t queued = 0;

    store_get(scope, Q_run_count_queued, NULL, OUT(&queued));
    if (queued >= scope->config->run_queue) {
        struct problem *full = problem_new(
            scope, PROBLEM_TOO_OFTEN, "queue_full",
            "%d diagnoses are queued. Wait or cancel some, and check that a worker is running.",
            (int)queued);

        full->retry_after_seconds = FULL_QUEUE_WAIT_SECONDS;
        return full;
    }
    store_get(scope, Q_run_insert,
              IN(id_new(scope->now), run->subject_kind, run->subject.error_id,
                 run->subject.group_id, run->subject.from, run->subject.to, run->question,
                 run->retry_of, caller->key_id, caller->idempotency_key, order_sha256, scope->now,
                 scope->now + scope->config->run_deadline),
              OUT(&run->id));
    audit_order(scope, run);
    trail_record(scope, run->id, &(struct event){.key = "queued", .type = "queued"});
    if (run->retry_of)
        store_run(scope, Q_trail_keep, IN(run->retry_of, run->id));
    signal_raise_on_commit(scope, RUNS_TOPIC);
    return NULL;
}

static const char *hash_order(const void *ctx, const struct subject_order *subject,
                              const char *question)
{
    const char *parts[] = {subject->error_id, subject->group_id, subject->from, subject->to,
                           question};

    return sha256_hex(ctx,
                      json_encode(ctx, json_of_texts(ctx, (struct texts){parts, COUNT(parts)})));
}

static const struct problem *create(struct scope *scope, const struct run_caller *caller,
                                    const struct subject_order *subject, struct run *run)
{
    const char *order_sha256 = hash_order(scope, subject, run->question);

    TRY(find_repeat(scope, caller, order_sha256, &run->id));
    if (!run->id) {
        run->subject_kind = subject->error_id ? "error" : subject->group_id ? "group" : "window";
        TRY(evidence_resolve(scope, subject, &run->subject));
        TRY(enqueue(scope, caller, order_sha256, run));
    }
    return run_load(scope, run->id, run);
}

const struct problem *run_create(struct scope *scope, const struct run_caller *caller,
                                 const struct run_order *order, struct run *run)
{
    if (order->question && strlen(order->question) > LONGEST_QUESTION)
        return problem_new(scope, PROBLEM_TOO_LARGE, "question_too_long",
                           "A question can be %d bytes at most. Shorten it.", LONGEST_QUESTION);
    *run = (struct run){.question = redact_text(scope, order->question)};
    TRY(store_begin(scope));
    return store_end(scope, create(scope, caller, &order->subject, run));
}

static const struct problem *retry(struct scope *scope, const struct run_caller *caller,
                                   const char *id, struct run *run)
{
    TRY(run_get(scope, id, run));
    if (!run->error_code)
        return problem_new(scope, PROBLEM_CONFLICT, "not_retryable",
                           "Only a failed or cancelled run can be retried, and this one's status "
                           "is %s. POST /diagnoses starts another.",
                           run->status);

    const char *order_sha256 = sha256_hex(scope, bytes_of(id));

    run->retry_of = run->id;
    run->id = 0;
    TRY(find_repeat(scope, caller, order_sha256, &run->id));
    if (!run->id && !store_get(scope, Q_run_unfinished_retry, IN(run->retry_of), OUT(&run->id)))
        TRY(enqueue(scope, caller, order_sha256, run));
    return run_load(scope, run->id, run);
}

const struct problem *run_retry(struct scope *scope, const struct run_caller *caller,
                                const char *id, struct run *run)
{
    TRY(store_begin(scope));
    return store_end(scope, retry(scope, caller, id, run));
}

static const struct problem *cancel(struct scope *scope, const char *id, struct run *run)
{
    TRY(run_get(scope, id, run));
    if (text_equal(run->status, "cancelled"))
        return NULL;
    if (run->finished_at)
        return problem_new(scope, PROBLEM_CONFLICT, "already_finished",
                           "The run had already %s, so there is nothing to cancel.", run->status);
    end_as_cancelled(scope, run);
    audit_record(scope,
                 &(struct audit_act){.action = AUDIT_DIAGNOSIS_CANCELLED, .subject_id = run->id});
    return run_load(scope, run->id, run);
}

const struct problem *run_cancel(struct scope *scope, const char *id, struct run *run)
{
    TRY(store_begin(scope));
    return store_end(scope, cancel(scope, id, run));
}

const struct problem *run_sweep(struct scope *scope)
{
    int64_t cutoff = scope->now - scope->config->run_retention;

    TRY(expiry_run(scope, Q_run_delete_old, IN(cutoff)));
    return expiry_run(scope, Q_budget_delete_old, IN(cutoff - DAY_MS));
}
