#include "core/projects.h"

#include <string.h>

#include "core/audit.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/expiry.h"
#include "core/preview/events.h"
#include "core/signals.h"
#include "core/spool.h"

/* One step of an erasure keeps other writers waiting for tens of milliseconds. */
enum {
    MAX_NAME_LENGTH = 64,
    ERASE_STEP_BYTES = 2 << 20,
    ERASE_ROW_COST = 2048
};

#define PROJECT_COLUMNS(p)                                                                         \
    OUT(&(p)->id, &(p)->name, &(p)->created_at, &(p)->last_change, &(p)->files,                    \
        &(p)->old_versions, &(p)->bytes)

const struct problem *project_check_name(const void *ctx, const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789._-");

    if (length && length <= MAX_NAME_LENGTH && !name[length] && !strchr("._-", *name))
        return NULL;
    return problem_new(ctx, PROBLEM_INVALID, "invalid_project",
                       "\"%s\" is not a project name. Use up to 64 of a-z, 0-9, dot, dash and "
                       "underscore, starting with a letter or digit.",
                       text_excerpt(ctx, name));
}

bool project_find(struct scope *scope, const char *name, struct project *project)
{
    return store_get(scope, Q_project_by_name, IN(name), PROJECT_COLUMNS(project));
}

const struct problem *project_get(struct scope *scope, const char *name, struct project *project)
{
    if (project_find(scope, name, project))
        return NULL;
    return problem_new(scope, PROBLEM_NOT_FOUND, "project_not_found",
                       "There is no project \"%s\". Writing a file creates it.",
                       text_excerpt(scope, name));
}

const struct problem *project_ensure(struct scope *scope, const char *name, struct project *project)
{
    if (project_find(scope, name, project))
        return NULL;
    TRY(project_check_name(scope, name));
    store_run(scope, Q_project_insert, IN(id_new(scope->now), name, scope->now));
    return project_get(scope, name, project);
}

struct projects project_list(struct scope *scope, const struct key *key, struct page *page)
{
    struct rows *rows = store_rows(scope, Q_project_list, IN(page->after ? page->after : ""));
    struct projects projects = {0};
    struct project project;

    while ((int64_t)projects.count <= page->limit && rows_next(rows, PROJECT_COLUMNS(&project)))
        if (key_covers_project(key, project.name))
            APPEND(scope, projects.items, projects.count, project);
    talloc_free(rows);
    if (projects.count && page_overflowed(page, &projects.count))
        page->next = projects.items[projects.count - 1].name;
    return projects;
}

static bool erase_some(struct scope *scope, const void *project_id)
{
    int64_t id = *(const int64_t *)project_id;
    int64_t contents[ERASE_STEP_BYTES / ERASE_ROW_COST];
    size_t count = 0;
    int64_t size = 0;

    /* Another process may have finished it, and a new project have the id by now. */
    if (!store_get(scope, Q_project_is_deleted, IN(id), NULL))
        return false;
    if (store_run(scope, Q_project_delete_some_versions, IN(id)))
        return true;

    struct rows *rows = store_rows(scope, Q_project_first_contents, IN(id));

    for (int64_t cost = 0; cost < ERASE_STEP_BYTES && rows_next(rows, OUT(&contents[count], &size));
         cost += size + ERASE_ROW_COST)
        count++;
    talloc_free(rows);
    for (size_t i = 0; i < count; i++)
        store_run(scope, Q_project_delete_content, IN(contents[i]));
    if (!count)
        store_run(scope, Q_project_delete, IN(id));
    return count > 0;
}

static const struct problem *erase(struct scope *scope, int64_t id)
{
    while (store_get(scope, Q_project_is_deleted, IN(id), NULL))
        TRY(expiry_repeat(scope, erase_some, &id));
    spool_forget_project(scope, id);
    store_scrub(scope);
    return NULL;
}

static const struct problem *withdraw(struct scope *scope, const char *name,
                                      struct project *project)
{
    struct json *details = json_object(scope);

    TRY(project_get(scope, name, project));
    JSON_SET(details, "files", project->files);
    JSON_SET(details, "bytes", project->bytes);
    audit_record(scope, &(struct audit_act){AUDIT_PROJECT_DELETED, name, 0, details});
    store_run(scope, Q_link_delete_of_project, IN(project->id));
    store_run(scope, Q_key_delete_viewers, IN(name));
    signal_raise_on_commit(scope, topic_of_events(project->id));
    store_run(scope, Q_project_unname, IN(project->id));
    return NULL;
}

const struct problem *project_delete(struct scope *scope, const char *name)
{
    struct project project = {0};

    TRY(store_begin(scope));
    TRY(store_end(scope, withdraw(scope, name, &project)));
    return erase(scope, project.id);
}

const struct problem *project_sweep(struct scope *scope)
{
    int64_t id;

    while (store_get(scope, Q_project_next_deleted, NULL, OUT(&id)))
        TRY(erase(scope, id));
    return store_outcome(scope, NULL);
}
