/* Reading what models send: answers in any form, and replies of any shape. */
#include "tests/unit/harness.h"

#include "core/diagnosis/answer.h"
#include "core/diagnosis/protocol.h"

static struct answer answer_of(const void *ctx, const char *text)
{
    struct answer answer;

    assert_true(answer_read(ctx, text, &answer));
    return answer;
}

static void json_is_found_inside_fences_and_chatter(void **state)
{
    static const char *const texts[] = {
        "{\"summary\": \"S\", \"likely_cause\": \"C\", \"next_actions\": [\"A\"]}",
        "```json\r\n{\"Summary\": \"S\", \"likelyCause\": \"C\", \"nextActions\": \"A\"}\r\n```",
        "For {user}: {\"summary\": \"S\", \"root_cause\": [\"C\"], \"actions\": [{\"do\": \"A\"}]}",
        "<think>{\"summary\": "
        "\"no\"}</think>{\"summary\":\"S\",\"cause\":\"C\",\"actions\":[\"A\"]}",
        "## Summary\r\nS\r\n\r\n## 2. Likely cause\r\nC\r\n## Next steps\r\n1. A\r\n",
        "{\"diagnosis\": {\"summary\": \"S\", \"cause\": \"C\", \"actions\": [\"A\"]}}",
        "**Summary:** S\n**Root cause**: C\nNext actions:\n- A",
    };

    for (size_t i = 0; i < COUNT(texts); i++) {
        struct answer answer = answer_of(*state, texts[i]);

        assert_string_equal(answer.summary, "S");
        assert_string_equal(answer.likely_cause, "C");
        assert_int_equal(answer.next_actions.count, 1);
        assert_string_equal(answer.next_actions.items[0], "A");
    }
}

static void json_that_is_no_diagnosis_is_kept_as_prose(void **state)
{
    static const char *const texts[] = {
        "The body {\"user\": null} is refused.",
        "{\"summary\": \"It has a comma too many\",}",
        "{\"verdict\": \"It is in a form of its own\"}",
        "The client gets {\"cause\": \"timeout\"} because the pool is empty.",
    };

    for (size_t i = 0; i < COUNT(texts); i++)
        assert_string_equal(answer_of(*state, texts[i]).summary, texts[i]);
}

static void words_that_say_nothing_are_no_answer(void **state)
{
    static const char *const texts[] = {
        "",
        " \n",
        "{}",
        "{\"summary\": \"\"}",
        "<think>still thinking",
        "Summary:",
        "{\"name\": \"list_groups\", \"arguments\": {}}",
        "{\"summary\": \"it stops in the mid",
    };

    for (size_t i = 0; i < COUNT(texts); i++)
        assert_false(answer_read(*state, texts[i], &(struct answer){0}));
}

static void any_text_gives_a_summary_or_nothing(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *text = random_text(
            *state,
            "{|}|[|]|\"summary\":|\"evidence\":|\"a\"|,|\n|Cause|:|- |1.|**|é|</think>|<think>| ",
            12);
        struct answer answer;

        if (answer_read(*state, text, &answer))
            assert_true(*answer.summary && utf8_is_valid(bytes_of(answer.summary)));
    }
}

/* The members that the protocols look for, at any depth and with values of any type. */
static const struct json *random_value(const void *ctx, int depth)
{
    static const char *const names[] = {"id",    "name",     "function", "arguments", "type",
                                        "input", "thinking", "text",     "content",   "tool_calls"};
    static const char *const words[] = {"tool_use", "text", "thinking", "",
                                        "{}",       "{",    "[1]",      "a b"};
    size_t kind = random_below(depth ? 5 : 3);

    if (kind == 0)
        return random_below(2) ? json_of_integer(ctx, -1) : json_of_text(ctx, NULL);
    if (kind < 3)
        return json_of_text(ctx, words[random_below(COUNT(words))]);

    struct json *container = kind == 3 ? json_array(ctx) : json_object(ctx);

    for (size_t i = 0; i < COUNT(names); i++)
        if (random_below(3))
            json_add(container, kind == 3 ? NULL : names[i], random_value(container, depth - 1));
    return container;
}

static const struct json *random_body(const void *ctx)
{
    struct json *body = json_object(ctx);
    struct json *choices = json_array(ctx);
    struct json *choice = json_object(ctx);

    JSON_SET(choice, "message", random_value(ctx, 4));
    JSON_PUSH(choices, choice);
    JSON_SET(body, "choices", choices);
    JSON_SET(body, "content", random_value(ctx, 3));
    return body;
}

static void any_reply_gives_calls_that_can_be_replayed(void **state)
{
    const struct config config = {.model_output_tokens = 4096};
    size_t calls = 0;

    for (int round = 0; round < ROUNDS; round++) {
        void *ctx = talloc_new(*state);
        const struct protocol *protocol = round % 2 ? &protocol_openai : &protocol_anthropic;
        struct reply reply = {.turn = 1};
        struct texts ids = {0};

        if (protocol->read(ctx, &config, random_body(ctx), &reply))
            assert_non_null(parse_from_model(ctx, json_encode(ctx, reply.message)));
        for (const struct tool_call *call = reply.calls; call < reply.calls + reply.call_count;
             call++) {
            assert_true(*call->id && !texts_contain(ids, call->id) && !strchr(call->name, ' '));
            assert_int_equal(call_replay_arguments(ctx, call)->type, JSON_OBJECT);
            APPEND(ctx, ids.items, ids.count, call->id);
        }
        calls += reply.call_count;
        talloc_free(ctx);
    }
    assert_true(calls > 100);
}

static void nesting_that_a_trail_could_not_hold_is_refused(void **state)
{
    const char *text = "1";

    for (int depth = 1; depth <= DEEPEST_REPLY + 1; depth++) {
        text = CONCAT(*state, "[", text, "]");
        assert_int_equal(parse_from_model(*state, bytes_of(text)) != NULL, depth <= DEEPEST_REPLY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(json_is_found_inside_fences_and_chatter),
        TEST(json_that_is_no_diagnosis_is_kept_as_prose),
        TEST(words_that_say_nothing_are_no_answer),
        TEST(any_text_gives_a_summary_or_nothing),
        TEST(any_reply_gives_calls_that_can_be_replayed),
        TEST(nesting_that_a_trail_could_not_hold_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
