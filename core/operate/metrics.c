/* An install's condition, as Prometheus reads it. */
#include "core/base/clock.h"
#include "core/operate/monitor.h"

#define MICROSECONDS 1e6

/* The metric that samples are being written for. */
struct sheet {
    struct buffer text;
    const char *name;
};

static void begin(struct sheet *sheet, const char *name, const char *type, const char *help)
{
    sheet->name = name;
    buffer_add_format(&sheet->text, "# HELP saferoom_%s %s\n# TYPE saferoom_%s %s\n", name, help,
                      name, type);
}

/* `rest` follows the metric's name: a suffix, labels, or both. */
static void sample(struct sheet *sheet, const char *rest, double value)
{
    buffer_add_format(&sheet->text, "saferoom_%s%s %.16g\n", sheet->name, rest, value);
}

static void gauge(struct sheet *sheet, const char *name, int64_t value, const char *help)
{
    begin(sheet, name, "gauge", help);
    sample(sheet, "", (double)value);
}

static void sample_for(struct sheet *sheet, enum service service, const char *suffix,
                       const char *more_labels, double value)
{
    sample(sheet,
           CONCAT(sheet->text.ctx, suffix, "{program=\"", service_name(service), "\"", more_labels,
                  "}"),
           value);
}

static void add_replies(struct sheet *sheet, enum service service, const struct vitals *told)
{
    /* A series that starts at 1 hides its first step from rate(), so these start at 0. */
    for (int status = 0; status < VITALS_STATUSES; status++)
        if (told->replies[status] || status == 200 || status == 503 || status == 507)
            sample_for(sheet, service, "", text_format(sheet->text.ctx, ",status=\"%d\"", status),
                       (double)told->replies[status]);
}

static void add_durations(struct sheet *sheet, enum service service, const struct vitals *told)
{
    double count = 0;

    for (size_t i = 0; i < VITALS_DURATIONS; i++) {
        count += (double)told->durations[i];
        sample_for(sheet, service, "_bucket",
                   i + 1 < VITALS_DURATIONS ? text_format(sheet->text.ctx, ",le=\"%g\"",
                                                          (double)vitals_bounds[i] / MICROSECONDS)
                                            : ",le=\"+Inf\"",
                   count);
    }
    sample_for(sheet, service, "_sum", "", (double)told->microseconds / MICROSECONDS);
    sample_for(sheet, service, "_count", "", count);
}

static void add_services(struct sheet *sheet, const struct condition *now)
{
    begin(sheet, "processes", "gauge", "Processes that are running.");
    for (enum service each = 0; each < SERVICE_COUNT; each++)
        sample_for(sheet, each, "", "", (double)now->services[each].processes);
    begin(sheet, "failures_total", "counter", "Lines logged at the level error.");
    for (enum service each = 0; each < SERVICE_COUNT; each++)
        sample_for(sheet, each, "", "", (double)now->services[each].vitals.failures);
    begin(sheet, "requests_total", "counter", "Requests that reached a program and were answered.");
    for (enum service each = 0; each < SERVICE_WORKER; each++)
        add_replies(sheet, each, &now->services[each].vitals);
    begin(sheet, "request_duration_seconds", "histogram",
          "Time to answer, but for time spent waiting for news.");
    for (enum service each = 0; each < SERVICE_WORKER; each++)
        add_durations(sheet, each, &now->services[each].vitals);
}

static void add_diagnoses(struct sheet *sheet, const struct condition *now)
{
    begin(sheet, "errors_received_total", "counter", "Errors and log lines that were stored.");
    sample(sheet, "", (double)now->errors_received);
    gauge(sheet, "diagnoses_queued", now->runs_queued, "Diagnoses that wait for a worker.");
    gauge(sheet, "diagnoses_running", now->runs_running, "Diagnoses that a worker holds.");
    gauge(sheet, "diagnoses_failed_last_hour", now->runs_failed,
          "Diagnoses that failed in the last hour.");
    gauge(sheet, "oldest_queued_timestamp_seconds", now->oldest_queued_at / SECOND_MS,
          "When the oldest queued diagnosis was asked for, or 0.");
    gauge(sheet, "budget_used_tokens", now->tokens_used, "Model tokens used today, in UTC.");
    gauge(sheet, "budget_limit_tokens", now->tokens_limit, "Today's budget of model tokens.");
}

struct bytes condition_to_metrics(const void *ctx, const struct condition *now)
{
    struct sheet sheet = {.text = {.ctx = ctx}};

    begin(&sheet, "build_info", "gauge", "The release of the API program.");
    sample(&sheet, "{version=\"" PACKAGE_VERSION "\"}", 1);
    add_services(&sheet, now);
    gauge(&sheet, "last_sweep_timestamp_seconds",
          now->services[SERVICE_WORKER].vitals.swept_at / SECOND_MS,
          "When the worker last removed what had expired, or 0.");
    gauge(&sheet, "disk_free_bytes", now->disk_free, "Free space for the data folder.");
    gauge(&sheet, "store_bytes", now->store_size, "The size of the store's file.");
    gauge(&sheet, "content_bytes", now->content_size, "Content counted against limits.store_size.");
    gauge(&sheet, "projects", now->projects, "Projects.");
    gauge(&sheet, "links", now->live_links, "Links that work.");
    gauge(&sheet, "ports", now->served_ports, "Ports that are being served.");
    add_diagnoses(&sheet, now);
    return buffer_bytes(&sheet.text);
}
