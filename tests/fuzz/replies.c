/* What a model sends: the reply in either protocol, and the answer in its words. */
#include "core/diagnosis/answer.h"
#include "core/diagnosis/protocol.h"
#include "core/diagnosis/redact.h"
#include "tests/fuzz/fuzz.h"

static bool is_said(const char *text)
{
    return text && *text && is_text(text);
}

static void check_answer(const void *ctx, const char *text)
{
    struct answer answer;

    if (!answer_read(ctx, text, &answer))
        return;
    HOLDS(is_said(answer.summary) && is_text(answer.likely_cause));
    for (size_t i = 0; i < answer.finding_count; i++)
        HOLDS(answer.findings[i].text && is_text(answer.findings[i].text));
    for (size_t i = 0; i < answer.next_actions.count; i++)
        HOLDS(is_said(answer.next_actions.items[i]));
}

static void check_calls(const void *ctx, const struct reply *reply)
{
    HOLDS(reply->call_count <= MOST_CALLS_A_TURN);
    for (size_t i = 0; i < reply->call_count; i++) {
        const struct tool_call *call = &reply->calls[i];

        HOLDS(is_said(call->id) && is_said(call->name));
        HOLDS(!call->arguments || call->arguments->type == JSON_OBJECT);
        HOLDS(same_json(ctx, redact_json(ctx, call->arguments), call->arguments));
        for (size_t earlier = 0; earlier < i; earlier++)
            HOLDS(!text_equal(reply->calls[earlier].id, call->id));
    }
}

/* The turn is stored as JSON, and sent back in the next request. */
static void check_replay(struct scope *scope, const struct protocol *protocol,
                         const struct json *message)
{
    struct json *messages = json_array(scope);

    JSON_PUSH(messages, message);
    HOLDS(!json_parse(
        scope, json_encode(scope, protocol->request(scope, scope->config, "", messages, false)),
        &message));
}

static void fuzz_reply(struct scope *scope, const struct protocol *protocol, struct bytes input)
{
    const struct json *body = parse_from_model(scope, input);
    struct reply reply = {.turn = 1};

    if (!body || !protocol->read(scope, scope->config, body, &reply))
        return;
    HOLDS(reply.usage.input >= -1 && reply.usage.output >= -1);
    HOLDS(is_text(reply.text) && text_equal(redact_text(scope, reply.text), reply.text));
    check_calls(scope, &reply);
    check_answer(scope, reply.text);
    if (reply.message)
        check_replay(scope, protocol, reply.message);
}

void fuzz_replies(struct scope *scope, struct bytes input)
{
    const struct protocol *protocols[] = {&protocol_openai, &protocol_anthropic, NULL};
    const struct protocol *protocol = protocols[take_choice(&input, COUNT(protocols))];

    if (protocol)
        fuzz_reply(scope, protocol, input);
    else
        check_answer(scope, text_from_bytes(scope, input));
}
