#include "core/diagnosis/answer.h"

#include <ctype.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/diagnosis/evidence.h"
#include "sql/store.h"

enum {
    ID_LENGTH = 16,
    MOST_CITATIONS = 200,
};

struct citations {
    struct scope *scope;
    int64_t run_id;
    struct texts kept;
    struct texts dropped;
    struct json *list;
};

/* Each word of `text` that has the form of an id. */
static struct texts ids_in(const void *ctx, const char *text)
{
    struct texts ids = {0};

    while (text && *text) {
        size_t length = 0;

        while (isalnum((unsigned char)text[length]))
            length++;
        if (length == ID_LENGTH && strspn(text, "0123456789abcdef") == ID_LENGTH)
            APPEND(ctx, ids.items, ids.count, text_copy(ctx, text, length));
        text += length ? length : 1;
    }
    return ids;
}

static struct json *citation_to_json(const struct citations *all, const char *id,
                                     enum citation kind)
{
    struct json *json = json_object(all->list);
    int64_t seq = 0;

    store_get(all->scope, Q_trail_first_mention, IN(all->run_id, id), OUT(&seq));
    JSON_SET(json, "id", id);
    JSON_SET(json, "type", kind == CITES_ERROR ? "error" : "group");
    JSON_SET(json, "event_seq", seq ? json_of_integer(json, seq) : NULL);
    return json;
}

/* Returns whether `id` names something. */
static bool cite(struct citations *all, const char *id)
{
    if (texts_contain(all->kept, id))
        return true;
    if (texts_contain(all->dropped, id) || all->kept.count + all->dropped.count >= MOST_CITATIONS)
        return false;

    enum citation kind = evidence_find(all->scope, id);
    struct texts *seen = kind == CITES_NOTHING ? &all->dropped : &all->kept;

    APPEND(all->scope, seen->items, seen->count, id);
    if (kind != CITES_NOTHING)
        JSON_PUSH(all->list, citation_to_json(all, id, kind));
    return kind != CITES_NOTHING;
}

/* Adds to `real` those of `ids` that name something. */
static void cite_each(struct citations *all, struct texts ids, struct texts *real)
{
    for (size_t i = 0; i < ids.count; i++)
        if (cite(all, ids.items[i]) && !texts_contain(*real, ids.items[i]))
            APPEND(all->scope, real->items, real->count, ids.items[i]);
}

static struct json *findings_to_json(struct citations *all, const struct answer *answer)
{
    struct json *list = json_array(all->scope);

    for (size_t i = 0; i < answer->finding_count; i++) {
        const struct finding *finding = &answer->findings[i];
        struct json *json = json_object(list);
        struct texts real = {0};

        cite_each(all, finding->ids, &real);
        cite_each(all, ids_in(list, finding->text), &real);
        JSON_SET(json, "text", finding->text);
        JSON_SET(json, "ids", real);
        if (real.count || (*finding->text && !texts_contain(all->dropped, finding->text)))
            JSON_PUSH(list, json);
    }
    return list;
}

struct json *answer_to_json(struct scope *scope, int64_t run_id, const struct answer *answer,
                            const char *model_name)
{
    struct json *json = json_object(scope);
    struct citations all = {.scope = scope, .run_id = run_id, .list = json_array(json)};
    struct texts real = {0};

    JSON_SET(json, "summary", answer->summary);
    JSON_SET(json, "evidence", findings_to_json(&all, answer));
    JSON_SET(json, "likely_cause", answer->likely_cause);
    JSON_SET(json, "next_actions", answer->next_actions);
    cite_each(&all, ids_in(json, answer->summary), &real);
    cite_each(&all, ids_in(json, answer->likely_cause), &real);
    cite_each(&all, ids_in(json, texts_join(json, answer->next_actions, " ")), &real);
    JSON_SET(json, "citations", all.list);
    JSON_SET(json, "dropped_citations", (int64_t)all.dropped.count);
    JSON_SET(json, "model", model_name);
    JSON_SET(json, "label",
             model_name ? CONCAT(json, "Written by the model ", model_name, ".")
                        : "Made without a model, by the built-in analysis of the evidence.");
    return json;
}
