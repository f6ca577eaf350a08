#include "cli/doctor/exam.h"

#include <stdarg.h>

#include "core/base/memory.h"

const struct finding *finding_new(const void *ctx, enum outcome outcome, const char *fix,
                                  const char *format, ...)
{
    struct finding *finding = NEW(ctx, struct finding);
    va_list values;

    va_start(values, format);
    *finding = (struct finding){outcome, must(talloc_vasprintf(finding, format, values)), fix};
    va_end(values);
    return finding;
}

const struct finding *finding_of_problem(const void *ctx, const struct problem *problem,
                                         const char *fix)
{
    return problem ? FAIL(ctx, fix, "%s", problem->cause ? problem->cause : problem->detail) : NULL;
}

struct client_reply exam_get(struct exam *exam, const struct origin *origin, const char *path,
                             const char *header)
{
    return client_send(
        exam, exam->remote->client,
        &(struct client_request){"GET", origin, path, .headers = {&header, header != NULL}});
}

const char *describe_reply(const void *ctx, const struct client_reply *reply)
{
    const char *location = json_get_text(reply->headers, "location");
    const struct json *problem = NULL;

    if (reply->breakage)
        return text_format(ctx, "no whole reply (%s)", reply->breakage);
    if (location)
        return text_format(ctx, "a redirect to %s", text_excerpt(ctx, location));
    if (!json_parse(ctx, reply->body, &problem) && json_get_text(problem, "detail"))
        return text_format(ctx, "status %ld, \"%s\"", reply->status, reply_text(problem, "detail"));
    return text_format(ctx, "status %ld", reply->status);
}

const struct finding *exam_call(struct exam *exam, const char *method, const char *path,
                                const struct json *json, const struct json **reply)
{
    const char *whole = remote_project_path(exam, exam->remote, path);
    struct client_reply sent = remote_send(exam, exam->remote, CALL(method, whole, .json = json));

    if (!sent.breakage && sent.status < 300 && (!reply || !json_parse(exam, sent.body, reply)))
        return NULL;
    return FAIL(exam,
                sent.status >= 500 ? FIX_LOG
                                   : "Let every method and path through to Saferoom, in any proxy, "
                                     "firewall or rule that covers the whole web server.",
                "%s /api/v1%s got %s.", method, whole, describe_reply(exam, &sent));
}
