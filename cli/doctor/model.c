/* Whether the model answers. Only the server holds its key, so from elsewhere the latest diagnoses
 * have to tell. */
#include <inttypes.h>
#include <string.h>

#include "cli/doctor/exam.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/endings.h"
#include "core/diagnosis/steps.h"

#define FIX_MODEL                                                                                  \
    "Correct the model.* settings or the key, then `systemctl restart saferoom-worker`."

enum {
    /* The least that some providers take. A reply that is cut off proves as much as a whole one. */
    OUTPUT_TOKENS = 16,
    LONGEST_DETAIL = 300,
};

static const struct finding *ask(struct exam *exam)
{
    struct config config = *exam->config;
    struct json *messages = json_array(exam);
    struct call *call = NEW(exam, struct call);
    struct reply reply = {0};

    config.model_output_tokens = OUTPUT_TOKENS;
    config.model_timeout = clock_sooner(config.model_timeout, MINUTE_MS);
    JSON_PUSH(messages, message_new(messages, "user", json_of_text(messages, "Say OK.")));
    call->request = json_encode(
        exam, exam->model->protocol->request(exam, &config, "Be brief.", messages, false));
    call_make(&config, exam->model, call);

    struct failure failure = call_read_reply(exam, &config, exam->model, call, &reply);

    if (!failure.code)
        return PASS(exam, "%s answered in %" PRId64 " ms.", config.model_name, call->duration);
    if (text_equal(failure.code, "model_key_refused") && !exam->model->key)
        return WARN(
            exam, "Set model.key_file, or give this command $" MODEL_KEY_VARIABLE " too.",
            "The model's server wants a key, and if the worker has one, this cannot see it.");

    /* The sentences after the first are advice about a run. */
    const char *advice = strstr(failure.message, ". ");
    int length = advice ? (int)(advice + 1 - failure.message) : (int)strlen(failure.message);

    return FAIL(exam, FIX_MODEL, "%.*s%s%s", length, failure.message,
                failure.detail ? " It said: " : "",
                failure.detail ? text_shorten(exam, failure.detail, LONGEST_DETAIL) : "");
}

/* A run that fails this way says nothing of whether the model can be called. */
static bool is_models_fault(const char *code)
{
    return text_starts_with(code, "model_") && !text_equal(code, "model_declined") &&
           !text_equal(code, "model_gave_no_answer");
}

static const struct finding *judge_by_diagnoses(struct exam *exam)
{
    const struct json *reply = NULL;

    STEP(finding_of_problem(
        exam, remote_call(exam, exam->remote, CALL("GET", .path = "/diagnoses?limit=20"), &reply),
        FIX_LOG));

    struct json runs = reply_list(reply, "diagnoses");

    for (size_t i = 0; i < runs.count; i++) {
        const struct json *run = runs.members[i].value;
        const struct json *error = json_get(run, "error");

        if (is_models_fault(reply_text(error, "code")))
            return WARN(
                exam, "`saferoom doctor` on the server calls the model, to see if it still fails.",
                "The latest diagnosis to call it failed, at %s: %s", reply_text(run, "finished_at"),
                reply_text(error, "message"));
        if (text_equal(reply_text(run, "status"), "succeeded") &&
            json_get_integer(json_get(run, "tokens"), "input", 0) > 0)
            return PASS(exam, "It last answered a diagnosis at %s.",
                        reply_text(run, "finished_at"));
    }
    return SKIP(exam, "No recent diagnosis has called it. On the server, this command does.");
}

const struct finding *check_model(struct exam *exam)
{
    STEP(finding_of_problem(exam, exam->model_problem, FIX_MODEL));
    if (exam->config ? !exam->model : !json_get_text(exam->status, "model"))
        return SKIP(exam, "model.url is not set, so diagnoses use the built-in analysis.");
    return exam->config ? ask(exam) : judge_by_diagnoses(exam);
}
