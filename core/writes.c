#include "core/writes.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "core/change.h"
#include "core/history.h"
#include "sql/store.h"

static bool matches(const void *ctx, const struct file *file, struct texts tags)
{
    return tags.count && (texts_contain(tags, "*") || texts_contain(tags, file->content.sha256) ||
                          texts_contain(tags, text_format(ctx, "%" PRId64, file->version)));
}

static const struct problem *check_conditions(struct change *change, const struct file_order *order)
{
    struct scope *scope = change->scope;
    struct file file;

    if (!order->if_match.count && !order->if_none_match.count)
        return NULL;
    if (!file_find(scope, change->project.id, order->path, &file))
        return order->if_match.count
                   ? problem_new(scope, PROBLEM_PRECONDITION, "precondition_failed",
                                 "\"%s\" does not exist. Drop If-Match to create it.", order->path)
                   : NULL;
    if ((!order->if_match.count || matches(scope, &file, order->if_match)) &&
        !matches(scope, &file, order->if_none_match))
        return NULL;
    return problem_new(scope, PROBLEM_PRECONDITION, "precondition_failed",
                       "\"%s\" is now at version %" PRId64 ", with sha256 %s. Read it again before "
                       "changing it.",
                       order->path, file.version, file.content.sha256);
}

static const struct problem *write_one(struct scope *scope, const struct file_order *order,
                                       struct bytes bytes, struct content *content,
                                       struct write_result *result)
{
    struct change change;

    TRY(change_begin(scope, order->project, &change));
    TRY(check_conditions(&change, order));
    content_store(scope, change.project.id, bytes, content);
    result->file = change_write(&change, order->path, content);
    return change_finish(&change, &result->previews);
}

const struct problem *file_write(struct scope *scope, const struct file_order *order,
                                 struct bytes bytes, struct write_result *result)
{
    struct content content;

    TRY(content_describe(scope, bytes, &content));
    TRY(store_begin(scope));
    return store_end(scope, write_one(scope, order, bytes, &content, result));
}

static const struct problem *delete_one(struct scope *scope, const struct file_order *order,
                                        struct write_result *result)
{
    struct change change;

    TRY(change_begin(scope, order->project, &change));
    TRY(file_get(scope, &change.project, order->path, 0, &result->file));
    TRY(check_conditions(&change, order));
    change_delete(&change, &result->file);
    return change_finish(&change, &result->previews);
}

const struct problem *file_delete(struct scope *scope, const struct file_order *order,
                                  struct write_result *result)
{
    TRY(store_begin(scope));
    return store_end(scope, delete_one(scope, order, result));
}

static const struct problem *stage(struct scope *scope, const char *name, struct bytes bytes,
                                   struct content *content)
{
    struct project project;

    TRY(project_ensure(scope, name, &project));
    content_store(scope, project.id, bytes, content);
    store_run(scope, Q_content_stage, IN(content->id, scope->now + HOUR_MS));
    return history_make_room(scope, &project);
}

const struct problem *file_stage(struct scope *scope, const char *project, const char *sha256,
                                 struct bytes bytes)
{
    struct content content;

    TRY(content_clean_hash(scope, sha256, &sha256));
    TRY(content_describe(scope, bytes, &content));
    if (!text_equal(sha256, content.sha256))
        return problem_new(scope, PROBLEM_INVALID, "hash_mismatch",
                           "The body's SHA-256 is %s, not %s. Send it again.", content.sha256,
                           sha256);
    TRY(store_begin(scope));
    return store_end(scope, stage(scope, project, bytes, &content));
}
