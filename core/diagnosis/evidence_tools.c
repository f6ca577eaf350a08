#include "core/base/clock.h"
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/diagnosis/evidence_rows.h"

enum {
    USUAL_ROWS = 20,
    MOST_ROWS = 100,
    TIMELINE_STEPS = 31,
    TIMELINE_ROW_BYTES = 90,
};

struct question {
    struct filter_order order;
    struct error_filter filter;
    int64_t limit;
};

/* The arguments that every list takes. */
#define COMMON_FIELDS(question)                                                                    \
    OPTIONAL("from", &(question).order.from), OPTIONAL("to", &(question).order.to),                \
        OPTIONAL("level", &(question).order.level), OPTIONAL("source", &(question).filter.source), \
        OPTIONAL("environment", &(question).filter.environment)

/* Reads the arguments, and keeps the question inside the subject's window. */
static const struct problem *read_question(struct evidence_call *call, struct question *question,
                                           const struct field *fields)
{
    const struct subject *subject = call->subject;
    struct window *window = &question->filter.window;

    question->limit = USUAL_ROWS;
    *window = (struct window){subject->from, subject->to};
    TRY(fields_read(call->scope, call->arguments, fields));
    TRY(field_check_range(call->scope, "limit", question->limit, 1, INT64_MAX));
    TRY(error_filter_read(call->scope, &question->order, &question->filter));
    if (window->from > subject->to || window->to < subject->from)
        return problem_new(call->scope, PROBLEM_INVALID, "outside_window",
                           "This diagnosis sees only %s to %s. Ask for a time inside that, or "
                           "leave out \"from\" and \"to\".",
                           clock_format(call->scope, subject->from),
                           clock_format(call->scope, subject->to));
    window->from = window->from > subject->from ? window->from : subject->from;
    window->to = window->to < subject->to ? window->to : subject->to;
    question->limit = question->limit < MOST_ROWS ? question->limit : MOST_ROWS;
    call_set_window(call, *window);
    return NULL;
}

static const struct problem *get_error(struct evidence_call *call)
{
    const char *id = NULL;
    struct error error;
    bool cut;

    TRY(fields_read(call->scope, call->arguments, FIELDS(REQUIRED("id", &id))));
    if (evidence_find(call->scope, id) == CITES_GROUP)
        return problem_new(call->scope, PROBLEM_INVALID, "not_an_error",
                           "That is a group's id. Use the id of the group's example, or call "
                           "search_logs with it as \"group_id\".");
    TRY(error_get(call->scope, id, &error));
    if (TIME_OF_ID(error.id) < call->subject->from || TIME_OF_ID(error.id) > call->subject->to)
        return problem_new(call->scope, PROBLEM_INVALID, "outside_window",
                           "That error is outside the time that this diagnosis sees. Use an id "
                           "from the evidence.");
    JSON_SET(call->result, "error", evidence_whole_error(call->scope, &error, call->room, &cut));
    JSON_SET(call->result, "truncated", cut);
    return NULL;
}

static const struct problem *digest(struct evidence_call *call, enum digest_kind kind)
{
    struct question question = {0};

    TRY(read_question(call, &question,
                      FIELDS(COMMON_FIELDS(question), OPTIONAL("limit", &question.limit))));
    evidence_add_digest(call, &question.filter, kind, question.limit);
    return NULL;
}

static const struct problem *list_groups(struct evidence_call *call)
{
    return digest(call, DIGEST_BY_COUNT);
}

static const struct problem *find_changes(struct evidence_call *call)
{
    return digest(call, DIGEST_CHANGES);
}

static const struct problem *search_logs(struct evidence_call *call)
{
    struct question question = {0};
    struct error_filter *filter = &question.filter;

    TRY(read_question(call, &question,
                      FIELDS(COMMON_FIELDS(question), OPTIONAL("query", &filter->words),
                             OPTIONAL("group_id", &question.order.group_id),
                             OPTIONAL("trace_id", &filter->trace_id),
                             OPTIONAL("release", &filter->release),
                             OPTIONAL("limit", &question.limit))));
    return evidence_add_matches(call, filter, question.limit);
}

static const struct json *bucket_of(struct scope *scope, const struct error_filter *filter)
{
    struct tallies tallies = counts_read(scope, filter);
    struct json *bucket = json_object(scope);
    int64_t total = 0;

    for (size_t level = 0; level < LEVEL_COUNT; level++)
        total += tallies.by_level[level];
    JSON_SET(bucket, "from", clock_format(bucket, filter->window.from));
    JSON_SET(bucket, "total", total);
    JSON_SET(bucket, "errors", tallies.by_level[LEVEL_ERROR] + tallies.by_level[LEVEL_FATAL]);
    JSON_SET(bucket, "warnings", tallies.by_level[LEVEL_WARNING]);
    talloc_free(tallies.items);
    return bucket;
}

/* A small budget gets longer steps, so that the whole window is still covered. */
static const struct problem *get_timeline(struct evidence_call *call)
{
    struct question question = {0};

    TRY(read_question(
        call, &question,
        FIELDS(COMMON_FIELDS(question), OPTIONAL("group_id", &question.order.group_id))));

    size_t fitting = call->room / TIMELINE_ROW_BYTES;
    struct steps steps =
        steps_over(question.filter.window, fitting < TIMELINE_STEPS ? fitting : TIMELINE_STEPS);

    call_set(call, "step_seconds", json_of_integer(call->scope, steps.length / SECOND_MS));
    call_start_list(call, "buckets");
    for (size_t i = 0; i < steps.count; i++) {
        question.filter.window = step_at(&steps, i);
        call_add_row(call, bucket_of(call->scope, &question.filter));
    }
    call_end_list(call, steps.count - call->rows->count, "Give a later \"from\".");
    return NULL;
}

/* clang-format off */
#define TEXT(name, meaning) "\"" name "\":{\"type\":\"string\",\"description\":\"" meaning "\"}"
#define LIMIT "\"limit\":{\"type\":\"integer\",\"description\":\"Rows, 1 to 100; 20 by default\"}"
#define LIST_SCHEMA(more)                                                                          \
    "{\"type\":\"object\",\"properties\":{" more ","                                               \
    TEXT("from", "RFC 3339; by default the window's start") ","                                    \
    TEXT("to", "RFC 3339; by default the window's end") ","                                        \
    TEXT("level", "Any of fatal,error,warning,info,debug, with commas") ","                        \
    TEXT("source", "Exact name") "," TEXT("environment", "Exact name") "}}"

const struct evidence_tool evidence_tools[] = {
    {"get_error",
     "One error or log line in full, with its stack and context.",
     "{\"type\":\"object\",\"properties\":{" TEXT("id", "An error's id, not a group's") "},"
     "\"required\":[\"id\"]}",
     get_error},
    {"list_groups",
     "Groups of like errors and log lines, most frequent first, each with an example.",
     LIST_SCHEMA(LIMIT),
     list_groups},
    {"find_changes",
     "Groups that are new, or spiking against the same length of time just before, in the order in "
     "which they began.",
     LIST_SCHEMA(LIMIT),
     find_changes},
    {"search_logs",
     "Errors and log lines, newest first. When many match, a few of each group are shown. Stand-ins "
     "such as [ip-...] cannot be searched for.",
     LIST_SCHEMA(TEXT("query", "Whole words or quoted phrases, all of which must appear") ","
                 TEXT("group_id", "Only this group") "," TEXT("trace_id", "Only this trace") ","
                 TEXT("release", "Only this release") "," LIMIT),
     search_logs},
    {"get_timeline",
     "Counts over time, to see when something began and whether it goes on.",
     LIST_SCHEMA(TEXT("group_id", "Only this group")),
     get_timeline},
    {0},
};
/* clang-format on */
