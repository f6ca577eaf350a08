#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/diagnosis/answer.h"
#include "core/diagnosis/protocol.h"
#include "core/diagnosis/redact.h"

#define BLANKS " \t\r\n"

enum {
    MOST_ITEMS = 50,
    MOST_BRACES_TRIED = 8,
};

enum section {
    SECTION_SUMMARY,
    SECTION_EVIDENCE,
    SECTION_CAUSE,
    SECTION_ACTIONS,
    SECTION_COUNT,
};

/* The names that models give the sections, as JSON members or as headings. */
static const struct {
    const char *name;
    enum section section;
} section_names[] = {
    {"summary", SECTION_SUMMARY},   {"evidence", SECTION_EVIDENCE},
    {"findings", SECTION_EVIDENCE}, {"citations", SECTION_EVIDENCE},
    {"likelycause", SECTION_CAUSE}, {"rootcause", SECTION_CAUSE},
    {"cause", SECTION_CAUSE},       {"nextactions", SECTION_ACTIONS},
    {"nextsteps", SECTION_ACTIONS}, {"actions", SECTION_ACTIONS},
};

/* Looks at letters alone, so "## 3. Likely cause" is "likely_cause". Gives SECTION_COUNT for none.
 */
static enum section section_named(const char *name, size_t length)
{
    char letters[16] = "";
    size_t count = 0;

    for (size_t i = 0; i < length && count < sizeof(letters) - 1; i++)
        if (isalpha((unsigned char)name[i]) || (unsigned char)name[i] > 0x7f)
            letters[count++] = name[i];
    for (size_t i = 0; i < COUNT(section_names); i++)
        if (strcasecmp(letters, section_names[i].name) == 0)
            return section_names[i].section;
    return SECTION_COUNT;
}

/* NULL if nothing is left. */
static const char *trimmed(const void *ctx, const char *text)
{
    struct texts parts = text_split(ctx, text, "");

    return parts.count ? parts.items[0] : NULL;
}

static void collect_texts(const void *ctx, const struct json *value, struct texts *texts)
{
    const char *text = value->type == JSON_STRING ? trimmed(ctx, value->string.data) : NULL;

    if (text)
        APPEND(ctx, texts->items, texts->count, text);
    if (value->type == JSON_ARRAY || value->type == JSON_OBJECT)
        for (size_t i = 0; i < value->count; i++)
            collect_texts(ctx, value->members[i].value, texts);
}

/* All the strings in a value of any shape, or NULL if it has none. */
static const char *text_of(const void *ctx, const struct json *value)
{
    struct texts texts = {0};

    collect_texts(ctx, value, &texts);
    return texts.count ? texts_join(ctx, texts, " ") : NULL;
}

static bool names_ids(const char *name)
{
    return text_equal(name, "id") || text_ends_with(name, "_id") || text_ends_with(name, "ids") ||
           text_starts_with(name, "cit") || text_equal(name, "events");
}

static struct finding read_finding(const void *ctx, const struct json *item)
{
    struct finding finding = {0};
    struct texts words = {0};

    if (item->type != JSON_OBJECT)
        collect_texts(ctx, item, &words);
    for (size_t i = 0; item->type == JSON_OBJECT && i < item->count; i++)
        collect_texts(ctx, item->members[i].value,
                      names_ids(item->members[i].name) ? &finding.ids : &words);
    finding.text = texts_join(ctx, words, " ");
    return finding;
}

static void add_item(const void *ctx, struct answer *answer, enum section section,
                     const struct json *item)
{
    const char *text = text_of(ctx, item);

    if (text && section == SECTION_EVIDENCE && answer->finding_count < MOST_ITEMS)
        APPEND(ctx, answer->findings, answer->finding_count, read_finding(ctx, item));
    else if (text && section == SECTION_ACTIONS && answer->next_actions.count < MOST_ITEMS)
        APPEND(ctx, answer->next_actions.items, answer->next_actions.count, text);
}

static void add_section(const void *ctx, struct answer *answer, enum section section,
                        const struct json *value)
{
    if (section == SECTION_SUMMARY)
        answer->summary = text_of(ctx, value);
    else if (section == SECTION_CAUSE)
        answer->likely_cause = text_of(ctx, value);
    else if (value->type != JSON_ARRAY)
        add_item(ctx, answer, section, value);
    else
        for (size_t i = 0; i < value->count; i++)
            add_item(ctx, answer, section, array_item(value, i));
}

/* Returns how many of the sections `object` has. */
static size_t read_object(const void *ctx, const struct json *object, struct answer *answer)
{
    size_t known = 0;

    for (size_t i = 0; i < object->count; i++) {
        const char *name = object->members[i].name;
        enum section section = section_named(name, strlen(name));

        known += section != SECTION_COUNT;
        add_section(ctx, answer, section, object->members[i].value);
    }
    return known;
}

/* The object that ends at the text's last brace, or NULL. */
static const struct json *find_object(const void *ctx, const char *text)
{
    const char *end = strrchr(text, '}');
    const char *start = strchr(text, '{');
    const struct json *object = NULL;

    for (int tried = 0; !object && start && end && start < end && tried < MOST_BRACES_TRIED;
         tried++) {
        object = parse_from_model(ctx, (struct bytes){start, (size_t)(end - start) + 1});
        start = strchr(start + 1, '{');
    }
    return object;
}

/* Returns false if the text is prose, which may well quote a piece of JSON from a log. Broken JSON
 * is prose too, unless it never ends. Escapes may have hidden a secret from the redaction of the
 * text, so the tree is redacted too. */
static bool read_json(const void *ctx, const char *text, struct answer *answer)
{
    const struct json *object = redact_json(ctx, find_object(ctx, text));
    bool stands_alone = text[0] == '{' || text_starts_with(text, "```json");

    if (!object)
        return stands_alone && !text_ends_with(text, "}") && !text_ends_with(text, "```");
    if (object->count == 1 && object->members[0].value->type == JSON_OBJECT &&
        read_object(ctx, object->members[0].value, answer) > 1)
        return true;

    size_t known = read_object(ctx, object, answer);

    /* Small models also write their tool calls as text. */
    return known > 1 || answer->summary ||
           (stands_alone && (known || !object->count || json_get(object, "name")));
}

static const char *without_bullet(const char *line)
{
    size_t digits = strspn(line, "0123456789");
    const char *mark = line + digits;

    return *mark && strchr(digits ? ".)" : "-*+", *mark) && mark[1] == ' ' ? mark + 2 : line;
}

/* A heading is a section's name alone on its line, or before a colon. */
static void read_prose(const void *ctx, const char *text, struct answer *answer)
{
    struct texts lines = text_split(ctx, text, "\n");
    struct json *sections[SECTION_COUNT];
    enum section section = SECTION_SUMMARY;
    bool has_headings = false;

    *answer = (struct answer){.is_prose = true};
    for (size_t i = 0; i < SECTION_COUNT; i++)
        sections[i] = json_array(ctx);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        size_t length = strcspn(line, ":");
        bool is_quoted = memchr(line, '"', length);
        enum section named = is_quoted ? SECTION_COUNT : section_named(line, length);

        if (named != SECTION_COUNT) {
            section = named;
            has_headings = true;
            line += length + strspn(line + length, ":* ");
        }
        JSON_PUSH(sections[section], without_bullet(line));
    }
    for (enum section each = 0; has_headings && each < SECTION_COUNT; each++)
        add_section(ctx, answer, each, sections[each]);
    if (!has_headings)
        answer->summary = text;
}

/* Some local models think aloud before they answer. */
static const char *after_thinking(const char *text)
{
    static const char closing[] = "</think>";
    const char *end = strstr(text, closing);

    if (!text_starts_with(text + strspn(text, BLANKS), "<think>"))
        return text;
    return end ? end + strlen(closing) : "";
}

bool answer_read(const void *ctx, const char *text, struct answer *answer)
{
    *answer = (struct answer){0};
    text = trimmed(ctx, after_thinking(text));
    if (text && !read_json(ctx, text, answer))
        read_prose(ctx, text, answer);
    if (!answer->summary)
        answer->summary = answer->likely_cause;
    return answer->summary != NULL;
}
