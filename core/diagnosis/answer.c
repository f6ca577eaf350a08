#include "core/diagnosis/answer.h"

#include <ctype.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/diagnosis/evidence.h"
#include "sql/store.h"

enum {
    ID_LENGTH = 16,
    MOST_CHECKS = 500, /* ids past this many are dropped unread */
};

#define NO_SUCH_ID "[unknown id]"

struct citations {
    struct scope *scope;
    int64_t run_id;
    struct texts kept;
    int64_t checked;
    int64_t dropped;
    struct json *list;
};

/* The run's first event that holds `id`, or 0. */
static int64_t first_mention(const struct citations *all, const char *id)
{
    int64_t seq = 0;

    store_get(all->scope, Q_trail_first_mention, IN(all->run_id, id), OUT(&seq));
    return seq;
}

static struct json *citation_to_json(const struct citations *all, const char *id,
                                     enum citation kind)
{
    struct json *json = json_object(all->list);
    int64_t seq = first_mention(all, id);

    JSON_SET(json, "id", id);
    JSON_SET(json, "type", kind == CITES_ERROR ? "error" : "group");
    JSON_SET(json, "event_seq", seq ? json_of_integer(json, seq) : NULL);
    return json;
}

/* Returns whether `ids` lacked it. */
static bool add_once(const void *ctx, struct texts *ids, const char *id)
{
    if (texts_contain(*ids, id))
        return false;
    APPEND(ctx, ids->items, ids->count, id);
    return true;
}

/* Adds `id` to the citations, and to `real`, if it names something. */
static bool cite(struct citations *all, const char *id, struct texts *real)
{
    enum citation kind =
        ++all->checked <= MOST_CHECKS ? evidence_find(all->scope, id) : CITES_NOTHING;

    if (kind == CITES_NOTHING)
        return false;
    if (add_once(all->scope, &all->kept, id))
        JSON_PUSH(all->list, citation_to_json(all, id, kind));
    add_once(all->scope, real, id);
    return true;
}

/* Cites each word that has the form of an id. One that names nothing is taken out, unless it is
 * quoted from the evidence, as a trace's id might be. */
static const char *cite_within(struct citations *all, const char *text, struct texts *real)
{
    struct buffer checked = {.ctx = all->scope};

    for (const char *at = text; at && *at;) {
        size_t length = 1;

        while (isalnum((unsigned char)at[0]) && isalnum((unsigned char)at[length]))
            length++;

        bool is_id = length == ID_LENGTH && strspn(at, "0123456789abcdef") == ID_LENGTH;
        const char *id = is_id ? text_copy(all->scope, at, length) : NULL;

        if (id && !cite(all, id, real) && (all->checked > MOST_CHECKS || !first_mention(all, id))) {
            buffer_add_text(&checked, NO_SUCH_ID);
            all->dropped++;
        } else {
            buffer_add(&checked, at, length);
        }
        at += length;
    }
    return text ? buffer_text(&checked) : NULL;
}

static struct json *findings_to_json(struct citations *all, const struct answer *answer)
{
    struct json *list = json_array(all->scope);

    for (size_t i = 0; i < answer->finding_count; i++) {
        const struct finding *finding = &answer->findings[i];
        struct json *json = json_object(list);
        struct texts real = {0};

        for (size_t j = 0; j < finding->ids.count; j++)
            all->dropped += !cite(all, finding->ids.items[j], &real);

        const char *text = cite_within(all, finding->text, &real);

        JSON_SET(json, "text", text);
        JSON_SET(json, "ids", real);
        if (real.count || (*text && !text_equal(text, NO_SUCH_ID)))
            JSON_PUSH(list, json);
    }
    return list;
}

struct json *answer_to_json(struct scope *scope, int64_t run_id, const struct answer *answer,
                            const char *model_name)
{
    struct json *json = json_object(scope);
    struct citations all = {.scope = scope, .run_id = run_id, .list = json_array(json)};
    struct json *actions = json_array(json);
    struct texts real = {0};

    JSON_SET(json, "summary", cite_within(&all, answer->summary, &real));
    JSON_SET(json, "evidence", findings_to_json(&all, answer));
    JSON_SET(json, "likely_cause", cite_within(&all, answer->likely_cause, &real));
    for (size_t i = 0; i < answer->next_actions.count; i++)
        JSON_PUSH(actions, cite_within(&all, answer->next_actions.items[i], &real));
    JSON_SET(json, "next_actions", actions);
    JSON_SET(json, "citations", all.list);
    JSON_SET(json, "dropped_citations", all.dropped);
    JSON_SET(json, "model", model_name);
    JSON_SET(json, "label",
             model_name ? CONCAT(json, "Written by the model ", model_name, ".")
                        : "Made without a model, by the built-in analysis of the evidence.");
    return json;
}
