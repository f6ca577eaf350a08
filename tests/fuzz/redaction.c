/* Redaction of text and JSON, for the store and for a model. */
#include "core/diagnosis/redact.h"
#include "tests/fuzz/fuzz.h"

/* Each is put on a line of its own, at the input's first "~", or else at its end. */
static const struct plant {
    const char *line;
    const char *secret;
} plants[] = {
    {"password=Zq7xWv93kPd", "Zq7xWv93kPd"},
    {"{\"api_key\": \"Zq7x Wv93kPd\"}", "Wv93kPd"},
    {"Authorization: Bearer Zq7xWv93kPdZq7xWv93kPd", "Wv93kPd"},
    {"\x1b[3mpassword\x1b[0m\x1b[2m=\x1b[0mZq7xWv93kPd", "Wv93kPd"},
    {"postgres://app:Zq7xWv93kPd@db/shop", "Wv93kPd"},
    {"ghp_"
     "Zq7xWv93kPdZq7xWv93kPdZq7xWv93kPd012",
     "Wv93kPd"},
    {"Cookie: sid=Zq7xWv93kPd; theme=dark", "Wv93kPd"},
    {"paid with 4111 1111 1111 1111", "1111 1111 1111"},
    {"from 203.0.113.77", "203.0.113.77"},
    {"for zq7xwv93@example.org", "zq7xwv93"},
};

enum {
    FIRST_PERSONAL = 8
};

static void fuzz_text(struct scope *scope, const char *text, size_t choice)
{
    const struct plant *plant = &plants[choice];
    size_t place = strcspn(text, "~");
    const char *planted = CONCAT(scope, text_copy(scope, text, place), "\n", plant->line, "\n",
                                 text + place + (text[place] != 0));
    const char *stored = redact_text(scope, planted);
    const char *sent = redact_text_for_model(scope, planted);

    HOLDS(is_text(stored) && is_text(sent));
    HOLDS(text_equal(redact_text(scope, stored), stored));
    HOLDS(text_equal(redact_text(scope, sent), sent));
    HOLDS(text_equal(redact_text_for_model(scope, sent), sent));
    /* The input may spell the secret itself, perhaps around a colour code. */
    if (strstr(text, plant->secret) || strchr(text, '\x1b'))
        return;
    HOLDS(choice >= FIRST_PERSONAL || !strstr(stored, plant->secret));
    HOLDS(!strstr(sent, plant->secret));
}

static void fuzz_tree(struct scope *scope, const struct json *value)
{
    const struct json *stored = redact_json(scope, value);
    const struct json *sent = redact_json_for_model(scope, value);

    HOLDS(same_json(scope, redact_json(scope, stored), stored));
    HOLDS(same_json(scope, redact_json_for_model(scope, sent), sent));
    /* No two names have become the same. */
    HOLDS(!json_parse(scope, json_encode(scope, stored), &value));
    HOLDS(!json_parse(scope, json_encode(scope, sent), &value));
}

void fuzz_redaction(struct scope *scope, struct bytes input)
{
    size_t choice = take_choice(&input, COUNT(plants));
    const struct json *value;

    if (!json_parse(scope, input, &value))
        fuzz_tree(scope, value);
    else
        fuzz_text(scope, text_from_bytes(scope, input), choice);
}
