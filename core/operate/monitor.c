#include "core/operate/monitor.h"

#include <sys/statvfs.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/budget.h"
#include "core/preview/unattended.h"
#include "sql/store.h"

static const struct problem *read_store(struct scope *scope, struct condition *now)
{
    struct budget budget = budget_get(scope);

    now->tokens_used = budget.used;
    now->tokens_limit = budget.limit;
    store_get(scope, Q_content_total, NULL, OUT(&now->content_size));
    store_get(scope, Q_error_serial, NULL, OUT(&now->errors_received));
    store_get(scope, Q_monitor_previews, IN(scope->now),
              OUT(&now->store_size, &now->projects, &now->live_links, &now->served_ports));
    store_get(
        scope, Q_monitor_runs, IN(scope->now - HOUR_MS),
        OUT(&now->runs_queued, &now->runs_running, &now->oldest_queued_at, &now->runs_failed));
    return NULL;
}

const struct problem *monitor_read(struct scope *scope, const struct condition **condition)
{
    struct condition *now = NEW(scope, struct condition);
    struct statvfs disk;

    if (statvfs(scope->config->data_dir, &disk) != 0)
        return problem_from_errno(scope, "measure", scope->config->data_dir);
    now->disk_free = (int64_t)(disk.f_bavail * disk.f_frsize);
    for (enum service each = 0; each < SERVICE_COUNT; each++)
        now->services[each].processes =
            service_examine(scope, scope->config, each, &now->services[each].vitals);
    *condition = now;
    TRY(store_begin_read(scope));
    return store_end(scope, read_store(scope, now));
}

static struct json *service_to_json(const void *ctx, const struct condition *condition,
                                    enum service service)
{
    const struct vitals *told = &condition->services[service].vitals;
    int64_t processes = condition->services[service].processes;
    struct json *json = json_object(ctx);

    JSON_SET(json, "processes", processes);
    if (!processes)
        return json;
    JSON_SET(json, "uid", (int64_t)told->user);
    if (service == SERVICE_WORKER) {
        JSON_SET(json, "swept_at", json_of_time(json, told->swept_at));
    } else {
        JSON_SET(json, "landlock", (int64_t)told->landlock);
        JSON_SET(json, "reads_model_key", (bool)told->reads_model_key);
    }
    return json;
}

struct json *condition_to_json(struct scope *scope, const struct condition *condition)
{
    const struct config *config = scope->config;
    struct json *json = json_object(scope);
    struct json *browser = json_object(json);
    struct json *limits = json_object(json);

    JSON_SET(json, "version", PACKAGE_VERSION);
    JSON_SET(json, "time", json_of_time(json, scope->now));
    JSON_SET(json, "app_origin", config->app_origin.text);
    JSON_SET(json, "preview_origin", config->preview_origin.text);
    JSON_SET(json, "client_address", scope->client_address);
    for (enum service each = 0; each < SERVICE_COUNT; each++)
        JSON_SET(json, service_name(each), service_to_json(json, condition, each));
    JSON_SET(json, "grants", config->grants);
    JSON_SET(json, "model", *config->model_name ? config->model_name : NULL);
    JSON_SET(browser, "enabled", config->browser_enabled);
    JSON_SET(browser, "ready", (bool)!unattended_unavailable(scope));
    JSON_SET(json, "browser", browser);
    JSON_SET(limits, "file_size", config->file_size);
    JSON_SET(json, "limits", limits);
    JSON_SET(json, "disk_free", condition->disk_free);
    JSON_SET(json, "store_size", condition->store_size);
    return json;
}
