#include "core/diagnosis/evidence_rows.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/redact.h"

enum {
    LEAST_BUDGET = 1024,
    ENDING_BYTES = 200, /* kept back for omitted, truncated and note */
    BRIEF_CHARACTERS = 300,
    WHOLE_CHARACTERS = 65536,
};

static size_t size_of(const struct json *value)
{
    struct bytes text = json_encode(NULL, value);

    talloc_free((void *)text.data);
    return text.length;
}

void call_start(struct evidence_call *call, struct scope *scope, const struct subject *subject,
                size_t budget)
{
    *call = (struct evidence_call){
        .scope = scope,
        .subject = subject,
        .result = json_object(scope),
        .room = (budget > LEAST_BUDGET ? budget : LEAST_BUDGET) - ENDING_BYTES,
    };
}

void call_set(struct evidence_call *call, const char *name, const struct json *value)
{
    size_t size = bytes_of(name).length + sizeof("\"\":,") + size_of(value);

    JSON_SET(call->result, name, value);
    call->room -= size < call->room ? size : call->room;
}

void call_set_window(struct evidence_call *call, struct window window)
{
    struct json *json = json_object(call->scope);

    JSON_SET(json, "from", clock_format(json, window.from));
    JSON_SET(json, "to", clock_format(json, window.to));
    call_set(call, "window", json);
}

void call_start_list(struct evidence_call *call, const char *name)
{
    call->rows = json_array(call->scope);
    call_set(call, name, call->rows);
}

bool call_add_row(struct evidence_call *call, const struct json *row)
{
    size_t size = size_of(row) + 1;

    call->full |= size > call->room;
    if (call->full)
        return false;
    call->room -= size;
    JSON_PUSH(call->rows, row);
    return true;
}

void call_end_list(struct evidence_call *call, size_t omitted, const char *advice)
{
    JSON_SET(call->result, "omitted", (int64_t)omitted);
    JSON_SET(call->result, "truncated", (bool)omitted);
    if (omitted)
        JSON_SET(call->result, "note",
                 text_format(call->scope, "Cut: %zu more rows are not shown. %s", omitted, advice));
}

const char *evidence_text(struct scope *scope, const char *text, size_t limit)
{
    const char *whole = redact_text_for_model(scope, text);
    const char *shortened = text_shorten(scope, whole, limit);

    /* The cut may have fallen inside a mark, and left what looks like a secret. */
    return shortened == whole ? whole : redact_text_for_model(scope, shortened);
}

static bool is_detail(const char *name)
{
    return text_equal(name, "stack") || text_equal(name, "context");
}

/* Python ends a traceback with the frames that matter, and other languages start with them. */
static const char *keep_ends(struct scope *scope, const char *stack, size_t limit)
{
    struct bytes whole = bytes_of(stack);

    if (whole.length <= limit)
        return stack;

    const char *tail = stack + whole.length - limit / 2;

    while (*tail && *tail != '\n')
        tail++;
    return evidence_text(scope, CONCAT(scope, text_shorten(scope, stack, limit / 2), tail),
                         SIZE_MAX);
}

/* `full` is already in the form for a model. Each of its long members gets `limit` characters. */
static const struct json *cut_error(struct scope *scope, const struct json *full, size_t limit)
{
    struct json *row = json_object(scope);

    for (size_t i = 0; i < full->count; i++) {
        const char *name = full->members[i].name;
        const struct json *value = full->members[i].value;
        const char *text = json_get_text(full, name);

        if (value->type == JSON_NULL || text_equal(name, "received_at") ||
            (is_detail(name) && limit < BRIEF_CHARACTERS / 2))
            continue;
        if (text_equal(name, "stack"))
            JSON_SET(row, name, keep_ends(scope, text, limit));
        else if (size_of(value) <= limit ||
                 size_of(value) <= sizeof("\"0000-00-00T00:00:00.000Z\""))
            JSON_SET(row, name, value);
        else
            JSON_SET(row, name,
                     evidence_text(scope, text ? text : json_encode(scope, value).data, limit));
    }
    return row;
}

const struct json *evidence_brief_error(struct scope *scope, const struct error *error)
{
    struct error brief = *error;

    brief.stack = brief.context = NULL;
    return cut_error(scope, redact_json_for_model(scope, error_to_json(scope, &brief)),
                     BRIEF_CHARACTERS);
}

const struct json *evidence_whole_error(struct scope *scope, const struct error *error,
                                        size_t budget, bool *cut)
{
    const struct json *full = redact_json_for_model(scope, error_to_json(scope, error));
    const struct json *row = cut_error(scope, full, SIZE_MAX);

    *cut = size_of(row) > budget;
    for (size_t limit = budget < WHOLE_CHARACTERS ? budget : WHOLE_CHARACTERS;
         limit > 1 && size_of(row) > budget; limit = limit * 3 / 4)
        row = cut_error(scope, full, limit);
    return row;
}
