#include "core/diagnosis/steps.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/analysis.h"
#include "core/diagnosis/endings.h"
#include "core/diagnosis/leases.h"
#include "core/diagnosis/redact.h"
#include "sql/store.h"

enum {
    DIGEST_BYTES = 10000,
    RESULT_BYTES = 6000,
    ANALYSIS_BYTES = 32000, /* these cost no tokens */
    RESERVATION_WAIT_MS = 500,
};

struct step {
    struct scope *scope;
    const struct stepper *stepper;
    struct run run;
    struct trail trail;
};

static const struct problem *check_lease(struct step *step)
{
    return lease_check(step->scope, step->stepper->worker_id, NULL, &step->run);
}

/* Checks the lease, and shows `key` as the run's step. */
static const struct problem *enter(struct step *step, const char *phase, const char *key,
                                   int64_t wait)
{
    struct run *run = &step->run;

    TRY(check_lease(step));
    run->step = key;
    run->attempt = trail_next_attempt(&step->trail, key);
    store_run(step->scope, Q_run_set_step,
              IN(run->id, phase, key, run->attempt, step->scope->now + wait));
    return NULL;
}

/* Every turn sends the evidence again, so none of it may be a large part of the budget. */
static size_t evidence_bytes(const struct step *step, int64_t usual)
{
    int64_t share = step->scope->config->run_tokens * BYTES_A_TOKEN / 8;

    if (!step->stepper->model)
        return ANALYSIS_BYTES;
    return (size_t)(share < usual ? share : usual);
}

/* In a scope of its own, so that a failed query can still be recorded. */
static const struct problem *look_up(const struct step *step, const struct lookup *lookup,
                                     const struct json **result)
{
    struct scope *scope = scope_new(step->scope, step->scope->config, step->scope->store);
    const struct subject *subject = &step->run.subject;

    if (!lookup->arguments)
        return problem_new(scope, PROBLEM_INVALID, "invalid_arguments",
                           "The arguments were not a JSON object. Call the tool again with one.");
    return store_outcome(
        scope, text_equal(lookup->step, DIGEST_STEP)
                   ? evidence_opening(scope, subject, evidence_bytes(step, DIGEST_BYTES), result)
                   : evidence_run(scope, subject, lookup->tool, lookup->arguments,
                                  evidence_bytes(step, RESULT_BYTES), result));
}

/* A `mistake` of the model's finishes the step too: it goes back as the tool's result. */
static const struct problem *record_evidence(struct step *step, const struct lookup *lookup,
                                             const struct json *result,
                                             const struct problem *mistake, int64_t duration)
{
    struct scope *scope = step->scope;
    struct json *data = json_object(scope);

    TRY(check_lease(step));
    JSON_SET(data, "tool", lookup->tool);
    JSON_SET(data, "arguments", lookup->arguments);
    if (mistake)
        JSON_SET(
            data, "error",
            failure_to_json(data, mistake->code, redact_text_for_model(scope, mistake->detail)));
    else
        JSON_SET(data, "result", result);
    trail_record(scope, step->run.id,
                 &(struct event){.key = lookup->step,
                                 .type = "evidence",
                                 .step = lookup->step,
                                 .attempt = step->run.attempt,
                                 .duration = duration,
                                 .data = data});
    return NULL;
}

static const struct problem *record_breakdown(struct step *step, const struct problem *problem,
                                              int64_t duration)
{
    TRY(check_lease(step));
    problem_log(problem);
    end_attempt(step->scope, &step->run,
                &(struct failure){.code = "evidence_failed",
                                  .message = "The evidence could not be read; the worker's log has "
                                             "the cause.",
                                  .detail = redact_text(step->scope, problem->detail),
                                  .transient = problem->kind >= PROBLEM_INTERNAL,
                                  .duration = duration});
    return NULL;
}

/* Evidence can always be read again, so it is not worth a sync of its own. */
static const struct problem *collect_evidence(struct step *step, const struct lookup *lookup)
{
    struct scope *scope = step->scope;
    const struct json *result = NULL;

    TRY(store_begin_unsynced(scope));
    TRY(store_end(scope, enter(step, "collecting_evidence", lookup->step, 0)));

    int64_t started_at = clock_steady();
    const struct problem *problem = look_up(step, lookup, &result);
    int64_t duration = clock_steady() - started_at;

    if (problem && (problem->kind >= PROBLEM_INTERNAL || text_equal(lookup->step, DIGEST_STEP))) {
        TRY(store_begin(scope));
        return store_end(scope, record_breakdown(step, problem, duration));
    }
    TRY(store_begin_unsynced(scope));
    return store_end(scope, record_evidence(step, lookup, result, problem, duration));
}

static const struct problem *conclude(struct step *step, const struct answer *answer)
{
    TRY(enter(step, "collecting_evidence", "analysis", 0));
    end_as_succeeded(step->scope, &step->run,
                     answer_to_json(step->scope, step->run.id, answer, NULL));
    return NULL;
}

static const struct problem *analyse(struct step *step)
{
    struct survey survey;
    struct lookup lookup;

    if (!analysis_survey(step->scope, &step->trail, &survey, &lookup))
        return collect_evidence(step, &lookup);

    struct answer answer =
        analysis_report(step->scope, &survey, trail_find(&step->trail, DIGEST_STEP)->at);

    TRY(store_begin(step->scope));
    return store_end(step->scope, conclude(step, &answer));
}

static int64_t run_tokens_left(const struct step *step)
{
    return step->scope->config->run_tokens - step->run.input_tokens - step->run.output_tokens;
}

/* Fails the run if no wait would let it pay `cost`. */
static bool refuse_if_spent(struct step *step, const struct budget *budget, int64_t cost)
{
    struct scope *scope = step->scope;
    const struct run *run = &step->run;
    const char *later = text_format(scope,
                                    "Retry after %s, or once an admin has raised the day's budget "
                                    "with PUT /budget.",
                                    clock_format(scope, budget->day + DAY_MS));

    if (cost > run_tokens_left(step))
        end_as_failed(scope, run, "run_budget_spent",
                      text_format(scope,
                                  "The run's budget of %lld tokens cannot pay for another call. A "
                                  "retry has a new budget, and keeps the finished steps; "
                                  "diagnoses.run_tokens sets it.",
                                  (long long)scope->config->run_tokens));
    else if (cost > budget->limit - budget->used)
        end_as_failed(scope, run, "daily_budget_spent",
                      CONCAT(scope, "Today's token budget cannot pay for another call. ", later));
    else if (budget_group_is_spent(scope, budget, run->subject.group_id, run->id))
        end_as_failed(scope, run, "group_budget_spent",
                      CONCAT(scope,
                             "Runs on this group of errors have had half of today's token budget, "
                             "and the rest is kept for other errors. ",
                             later));
    else
        return false;
    return true;
}

/* Sets `in_flight` if the call may go ahead. */
static const struct problem *reserve(struct step *step, const struct budget *budget,
                                     const struct turn *turn, const char **in_flight)
{
    struct scope *scope = step->scope;
    struct json *data = json_object(scope);

    TRY(enter(step, "calling_model", turn->step, 0));
    if (refuse_if_spent(step, budget, turn->most.input + turn->most.output))
        return NULL;

    const char *key = trail_attempt_key(scope, turn->step, "request", step->run.attempt);

    /* Other calls hold what is left of the day, and will give most of it back. */
    if (!budget_reserve(scope, step->run.id, key, turn->most))
        return enter(step, "waiting_to_retry", turn->step, RESERVATION_WAIT_MS);
    JSON_SET(data, "protocol", step->stepper->model->protocol->name);
    JSON_SET(data, "reserved", usage_to_json(data, turn->most));
    JSON_SET(data, "request", turn->request);
    trail_record(scope, step->run.id,
                 &(struct event){.key = key,
                                 .type = "model_request",
                                 .step = turn->step,
                                 .attempt = step->run.attempt,
                                 .data = data});
    *in_flight = key;
    return NULL;
}

static struct call *call_new(int64_t run_id, const char *key, const struct turn *turn)
{
    struct call *call = NEW(NULL, struct call);

    call->run_id = run_id;
    call->key = CONCAT(call, key);
    call->turn = turn->number;
    call->is_last = turn->is_last;
    call->input_estimate = turn->most.input;
    call->request =
        (struct bytes){text_copy(call, turn->body.data, turn->body.length), turn->body.length};
    return call;
}

static const struct problem *ask_model(struct step *step, struct call **call)
{
    struct scope *scope = step->scope;
    const char *in_flight = NULL;
    struct budget budget;

    TRY(budget_read(scope, &budget));

    int64_t day_left = budget.limit - budget.used;
    int64_t run_left = run_tokens_left(step);
    struct turn turn = conversation_next_turn(scope, step->stepper->model, &step->run, &step->trail,
                                              run_left < day_left ? run_left : day_left);

    TRY(store_begin(scope));
    TRY(store_end(scope, reserve(step, &budget, &turn, &in_flight)));
    if (in_flight)
        *call = call_new(step->run.id, in_flight, &turn);
    return NULL;
}

static const struct problem *give_up(struct step *step)
{
    TRY(check_lease(step));
    end_as_failed(step->scope, &step->run, "trail_unreadable",
                  "A step of this run cannot be read back from the store. Start a new diagnosis.");
    return NULL;
}

const struct problem *step_take(struct scope *scope, const struct stepper *stepper, int64_t run_id,
                                struct call **call)
{
    struct step step = {.scope = scope, .stepper = stepper};
    struct lookup lookup = {DIGEST_STEP, DIGEST_STEP, json_object(scope)};

    TRY(run_load(scope, run_id, &step.run));
    TRY(trail_outcomes(scope, run_id, &step.trail));
    if (step.trail.is_damaged) {
        TRY(store_begin(scope));
        return store_end(scope, give_up(&step));
    }
    if (!trail_find(&step.trail, DIGEST_STEP) ||
        conversation_next_lookup(scope, &step.trail, &lookup))
        return collect_evidence(&step, &lookup);
    return stepper->model ? ask_model(&step, call) : analyse(&step);
}
