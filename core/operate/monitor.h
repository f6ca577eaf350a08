/* How an install is doing, for `saferoom doctor` and for Prometheus. */
#pragma once

#include "core/base/json.h"
#include "core/base/scope.h"
#include "core/operate/service.h"

struct condition {
    struct {
        int64_t processes;
        struct vitals vitals;
    } services[SERVICE_COUNT];
    int64_t disk_free;
    int64_t store_size; /* of its file */
    int64_t content_size;
    int64_t projects;
    int64_t live_links;
    int64_t served_ports;
    int64_t errors_received;
    int64_t runs_queued;
    int64_t runs_running;
    int64_t oldest_queued_at; /* 0 if none is */
    int64_t runs_failed;      /* in the last hour */
    int64_t tokens_used;
    int64_t tokens_limit;
};

MUST_USE const struct problem *monitor_read(struct scope *scope,
                                            const struct condition **condition);

struct json *condition_to_json(struct scope *scope, const struct condition *condition);

/* In Prometheus's text format, 0.0.4. */
struct bytes condition_to_metrics(const void *ctx, const struct condition *now);
