#include "core/history.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/expiry.h"

enum {
    SWEEP_STEP_MS = 10
};

struct old_version {
    int64_t id;
    int64_t content_id;
};

/* Gives the rows of a history query one at a time, while the caller removes each from its result.
 */
struct candidates {
    enum query query;
    const struct sql_in *in;
    struct old_version *batch;
    size_t count;
    size_t taken;
};

/* Applies `removal` to the next candidate. Returns false if there is none. */
static bool remove_next(struct scope *scope, struct candidates *candidates, enum query removal)
{
    struct old_version old;

    if (candidates->taken == candidates->count) {
        while (store_run(scope, Q_link_delete_expired, IN(scope->now)))
            continue;

        struct rows *rows = store_rows(scope, candidates->query, candidates->in);

        while (rows_next(rows, OUT(&old.id, &old.content_id)))
            APPEND(scope, candidates->batch, candidates->count, old);
    }
    if (candidates->taken == candidates->count)
        return false;
    old = candidates->batch[candidates->taken++];
    store_run(scope, removal, IN(old.id));
    store_run(scope, Q_content_delete_unused, IN(old.content_id));
    return true;
}

void history_erase_deleted(struct scope *scope, int64_t project_id)
{
    struct candidates deleted = {.query = Q_history_to_erase, .in = IN(project_id)};

    while (remove_next(scope, &deleted, Q_history_erase))
        continue;
}

static bool drop_some_expired(struct scope *scope, const void *cutoff)
{
    struct candidates expired = {.query = Q_history_expired, .in = IN(*(const int64_t *)cutoff)};
    int64_t deadline = clock_steady() + SWEEP_STEP_MS;

    while (remove_next(scope, &expired, Q_history_drop))
        if (clock_steady() > deadline)
            return true;
    return false;
}

const struct problem *history_sweep(struct scope *scope)
{
    return expiry_repeat(scope, drop_some_expired,
                         &(int64_t){scope->now - scope->config->version_retention});
}

static bool store_is_over(struct scope *scope)
{
    int64_t bytes = 0;

    store_get(scope, Q_content_total, NULL, OUT(&bytes));
    return bytes > scope->config->store_size;
}

static const struct problem *fit_project(struct scope *scope, const struct project *before,
                                         struct project *project)
{
    const struct config *config = scope->config;
    struct candidates oldest = {.query = Q_history_oldest_of_project, .in = IN(before->id)};

    while (project->bytes > config->project_size ||
           project->old_versions > config->project_versions) {
        if (!remove_next(scope, &oldest, Q_history_drop))
            break;
        TRY(project_get(scope, before->name, project));
    }
    if (project->bytes > config->project_size && project->bytes > before->bytes)
        return problem_new(scope, PROBLEM_TOO_LARGE, "project_too_large",
                           "The project would hold %s, and its limit is %s. Delete files, revoke "
                           "links to old versions, or raise limits.project_size.",
                           text_of_size(scope, project->bytes),
                           text_of_size(scope, config->project_size));
    return NULL;
}

/* The writer's own history goes before that of other projects. */
static const struct problem *fit_store(struct scope *scope, const struct project *before,
                                       struct project *project)
{
    struct candidates own = {.query = Q_history_oldest_of_project, .in = IN(before->id)};
    struct candidates any = {.query = Q_history_oldest_of_all};

    while (store_is_over(scope) && remove_next(scope, &own, Q_history_drop))
        continue;
    while (store_is_over(scope) && remove_next(scope, &any, Q_history_drop))
        continue;
    TRY(project_get(scope, before->name, project));
    if (store_is_over(scope) && project->bytes > before->bytes)
        return problem_new(scope, PROBLEM_TOO_LARGE, "store_full",
                           "The store has reached its limit of %s. Delete files or projects, or "
                           "raise limits.store_size.",
                           text_of_size(scope, scope->config->store_size));
    return NULL;
}

const struct problem *history_make_room(struct scope *scope, const struct project *before)
{
    struct project project;

    TRY(project_get(scope, before->name, &project));
    if (project.files > scope->config->project_files && project.files > before->files)
        return problem_new(scope, PROBLEM_TOO_LARGE, "too_many_files",
                           "The project would hold %" PRId64 " files, and its limit is %" PRId64
                           ". Delete some, or raise limits.project_files.",
                           project.files, scope->config->project_files);
    TRY(fit_project(scope, before, &project));
    return store_is_over(scope) ? fit_store(scope, before, &project) : NULL;
}
