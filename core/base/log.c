#include "core/base/log.h"

#include <stdio.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/vitals.h"

/* For all of a program's processes together, so that a stranger cannot fill the disk. */
enum {
    WARNINGS_A_SECOND = 50
};

static const char *service;
static _Thread_local const struct log_request *current;

void log_as_service(const char *program)
{
    service = program;
}

void log_set_request(const struct log_request *request)
{
    current = request;
}

static const char *message_of(const void *ctx, const struct problem *problem)
{
    return text_printable(ctx, problem->cause ? problem->cause : problem->detail);
}

static bool may_warn(void)
{
    int64_t second = clock_steady() / SECOND_MS;

    if (atomic_exchange(&vitals->warning_second, second) != second)
        vitals->warnings = 0;
    return vitals->warnings++ < WARNINGS_A_SECOND;
}

/* `status` is 0 for a problem that was no reply. */
static void write_line(const struct problem *problem, int status)
{
    bool ours = !status || problem->kind >= PROBLEM_INTERNAL;

    if (ours)
        vitals->failures++;
    else if (!may_warn())
        return;

    struct json *line = json_object(NULL);

    JSON_SET(line, "time", json_of_time(line, clock_now()));
    JSON_SET(line, "level", ours ? "error" : "warning");
    JSON_SET(line, "program", CONCAT(line, "saferoom-", service));
    JSON_SET(line, "code", problem->code);
    if (current) {
        JSON_SET(line, "request_id", current->id);
        JSON_SET(line, "client", current->client);
        JSON_SET(line, "method", text_excerpt(line, current->method));
        JSON_SET(line, "route", current->route);
    }
    if (status)
        JSON_SET(line, "status", status);
    if (ours)
        JSON_SET(line, "message", message_of(line, problem));
    /* One call is one write, so the lines of several processes do not mix. */
    fputs(json_line(line, line).data, stderr);
    talloc_free(line);
}

void log_reply(const struct problem *problem, int status)
{
    write_line(problem, status);
}

void problem_log(const struct problem *problem)
{
    void *ctx = must(talloc_new(NULL));

    if (service)
        write_line(problem, 0);
    else
        fprintf(stderr, "saferoom: %s\n", message_of(ctx, problem));
    talloc_free(ctx);
}
