/* What a diagnosis may learn from the stored errors. It only reads, so any call can run again. All
 * JSON that it gives has been through redact_json_for_model(). Ids in it are 16 hex digits. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"
#include "core/errors/times.h"

/* As a caller gave it: an error, a group, or both ends of a window. The rest are NULL. */
struct subject_order {
    const char *error_id;
    const char *group_id;
    const char *from;
    const char *to;
};

/* Four numbers, to be kept with a run. */
struct subject {
    int64_t error_id; /* the chosen error, or the chosen group's latest; 0 for a window */
    int64_t group_id; /* that error's group; 0 for a window */
    int64_t from;     /* both ends are inside the window */
    int64_t to;
};

/* An error gets 15 minutes either side. A group's window ends 15 minutes after its latest error,
 * and starts 15 minutes before its first, or 24 hours before the end if that is later. Fails with
 * error_not_found, group_not_found, invalid_subject, invalid_time or invalid_window. */
MUST_USE const struct problem *
evidence_resolve(struct scope *scope, const struct subject_order *order, struct subject *subject);

/* The material of the first turn, in at most `budget` bytes of JSON (taken as at least 1,024):
 *
 *     {window: {from, to}, chosen_error: ERROR or null, totals: {fatal, error, warning, info,
 * debug}, groups: [GROUP], omitted, truncated, note}
 *
 * ERROR is {id, group_id, timestamp, level, message}, with source, environment, release, trace_id,
 * stack and context where it has them. GROUP is {group_id, title, level, source, count,
 * count_before, trend, first_seen, first_in_window, last_in_window, example: {id, message}}, where
 * `count_before` is for the same length of time just before the window, and `trend` is new,
 * spiking, steady or falling. A group takes one row however often it happened. The chosen error's
 * comes first, then errors before warnings before logs, and among those the new and spiking first.
 */
MUST_USE const struct problem *evidence_opening(struct scope *scope, const struct subject *subject,
                                                size_t budget, const struct json **material);

struct evidence_call;

struct evidence_tool {
    const char *name;
    const char *description;
    const char *schema; /* of the arguments: JSON Schema, as text */
    const struct problem *(*run)(struct evidence_call *call); /* for evidence_run() alone */
};

/* Ends with an empty row. Every argument but get_error's is optional. Results:
 *
 *     get_error     {error: ERROR, truncated}
 *     list_groups   {window, groups: [GROUP], omitted, truncated, note}, most frequent first
 *     find_changes  the same, with only new and spiking groups, in the order in which they began
 *     search_logs   {window, errors: [ERROR without stack and context], omitted, truncated, note}
 *     get_timeline  {window, step_seconds, buckets: [{from, total, errors, warnings}], omitted,
 * ...}
 *
 * `omitted` counts the rows left out, and `note`, which is there only then, tells the model. */
extern const struct evidence_tool evidence_tools[];

/* Runs a tool inside the subject's window. `arguments` may be NULL. The result takes at most
 * `budget` bytes (taken as at least 1,024), and is cut at whole rows. A problem of a kind before
 * PROBLEM_INTERNAL is the model's mistake, and its detail tells the model how to put it right. */
MUST_USE const struct problem *evidence_run(struct scope *scope, const struct subject *subject,
                                            const char *tool, const struct json *arguments,
                                            size_t budget, const struct json **result);

enum citation {
    CITES_NOTHING,
    CITES_ERROR,
    CITES_GROUP,
};

/* What `id`, which may be any text, names in the store. */
enum citation evidence_find(struct scope *scope, const char *id);
