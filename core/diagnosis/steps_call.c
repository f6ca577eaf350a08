/* What a call that has ended means for its run. */
#include "core/base/memory.h"
#include "core/diagnosis/answer.h"
#include "core/diagnosis/conversation.h"
#include "core/diagnosis/endings.h"
#include "core/diagnosis/leases.h"
#include "core/diagnosis/redact.h"
#include "core/diagnosis/steps.h"
#include "sql/store.h"

enum {
    LONGEST_DETAIL = 2000
};

struct outcome {
    struct failure failure; /* with no code if the step is finished */
    struct reply reply;
    struct answer answer; /* with no summary if the run goes on */
};

static const struct usage no_tokens;

static struct failure broken_call(const void *ctx, const struct call *call)
{
    return (struct failure){
        .code = call->was_sent ? "model_unavailable" : "model_unreachable",
        .message = text_format(ctx,
                               call->was_sent ? "The call to the model broke off: %s."
                                              : "The server at model.url cannot be reached: %s.",
                               call->breakage),
        .transient = !call->is_hopeless,
        .usage = call->was_sent ? NULL : &no_tokens,
    };
}

static struct failure refused_call(const void *ctx, int64_t status, const struct json *body)
{
    const struct json *error = json_get(body, "error");
    struct failure failure = {.code = "model_rejected_request", .usage = &no_tokens};
    const char *meaning =
        "Check model.url, model.name and model.protocol; the trail has its words.";

    if (status == 402 || text_equal(json_get_text(error, "code"), "insufficient_quota")) {
        failure.code = "model_quota_spent";
        meaning = "The account has no credit left. Add some, then retry.";
    } else if (status == 401 || status == 403) {
        failure.code = "model_key_refused";
        meaning =
            "Check the key in model.key_file or $" MODEL_KEY_VARIABLE ", and restart the worker.";
    } else if (status == 408 || status == 409 || status == 429 || status >= 500) {
        failure.code = status == 429 ? "model_rate_limited" : "model_unavailable";
        failure.transient = true;
        meaning = status == 429 ? "It is limiting our rate." : "It is busy or failing.";
    }
    failure.message =
        text_format(ctx, "The model's server answered with status %d. %s", (int)status, meaning);
    return failure;
}

/* A count that the server left out is estimated. No request is free, so 0 input is no count. */
static void complete_usage(const struct call *call, struct usage *usage)
{
    usage->estimated = usage->input <= 0 || usage->output < 0;
    if (usage->input <= 0)
        usage->input = call->input_estimate;
    if (usage->output < 0)
        usage->output = (int64_t)call->response.length / BYTES_A_TOKEN;
}

/* Prose beside tool calls is only a remark, even on the last turn. */
static void judge_reply(const void *ctx, const struct call *call, struct outcome *outcome)
{
    const struct reply *reply = &outcome->reply;
    struct failure *failure = &outcome->failure;

    if (reply->ending == REPLY_CUT_OFF) {
        failure->code = "model_reply_cut_off";
        failure->message =
            "The model's reply was cut off before its end, so it was not used. Raise "
            "model.output_tokens, then retry.";
    } else if (reply->ending == REPLY_REFUSED) {
        failure->code = "model_declined";
        failure->message = "The model, or its provider's filter, declined to answer.";
    } else if (call->is_last || !reply->call_count) {
        if (!answer_read(ctx, reply->text, &outcome->answer) ||
            (reply->call_count && outcome->answer.is_prose))
            outcome->answer.summary = NULL;
        if (call->is_last && !outcome->answer.summary) {
            failure->code = "model_gave_no_answer";
            failure->message = "The model gave no diagnosis on its last turn. A retry asks again.";
        }
    }
    failure->detail = reply->text;
    failure->usage = &reply->usage;
}

/* Some gateways answer 200, and give the real status in the body. */
static int64_t status_of(const struct call *call, const struct json *body)
{
    int64_t inner = json_get_integer(json_get(body, "error"), "code", 0);

    return call->status == 200 && inner >= 400 && inner < 600 ? inner : call->status;
}

struct failure call_read_reply(const void *ctx, const struct config *config,
                               const struct model *model, const struct call *call,
                               struct reply *reply)
{
    if (call->breakage)
        return broken_call(ctx, call);

    const char *text = text_from_bytes(ctx, buffer_bytes(&call->response));
    const struct json *body = parse_from_model(ctx, bytes_of(text));
    int64_t status = status_of(call, body);
    struct failure failure = {.code = "model_reply_unreadable",
                              .message = "The server's reply is not in the model's protocol. Check "
                                         "model.url and model.protocol; the trail has its words."};

    if (status != 200)
        failure = refused_call(ctx, status, body);
    else if (model->protocol->read(ctx, config, body, reply))
        return (struct failure){0};
    failure.detail = redact_text(ctx, text);
    return failure;
}

static const struct problem *record(struct scope *scope, const struct stepper *stepper,
                                    const struct call *call, struct outcome *outcome)
{
    struct run run = {.id = call->run_id};
    struct failure *failure = &outcome->failure;

    TRY(lease_check(scope, stepper->worker_id, call->key, &run));
    if (failure->code) {
        if (failure->detail)
            failure->detail = text_shorten(scope, failure->detail, LONGEST_DETAIL);
        failure->retry_after = call->retry_after;
        failure->duration = call->duration;
        end_attempt(scope, &run, failure);
        return NULL;
    }
    budget_settle(scope, run.id, &outcome->reply.usage);
    trail_record(
        scope, run.id,
        &(struct event){.key = run.step,
                        .type = "model_reply",
                        .step = run.step,
                        .attempt = run.attempt,
                        .duration = call->duration,
                        .data = conversation_reply_data(scope, scope->config, stepper->model,
                                                        &outcome->reply, call->request.length)});
    if (outcome->answer.summary)
        end_as_succeeded(
            scope, &run,
            answer_to_json(scope, run.id, &outcome->answer, scope->config->model_name));
    return NULL;
}

const struct problem *step_record_call(struct scope *scope, const struct stepper *stepper,
                                       const struct call *call)
{
    struct outcome outcome = {.reply.turn = call->turn};
    struct trail trail;

    TRY(trail_outcomes(scope, call->run_id, &trail));
    outcome.reply.call_ids = conversation_call_ids(scope, &trail);
    outcome.failure = call_read_reply(scope, scope->config, stepper->model, call, &outcome.reply);
    if (!outcome.failure.code) {
        complete_usage(call, &outcome.reply.usage);
        judge_reply(scope, call, &outcome);
    }
    TRY(store_begin(scope));
    return store_end(scope, record(scope, stepper, call, &outcome));
}
