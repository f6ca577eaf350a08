#include "core/refusals.h"

static const struct {
    int status;
    const char *title;
} kinds[] = {
    [PROBLEM_INVALID] = {400, "Bad Request"},
    [PROBLEM_UNAUTHENTICATED] = {401, "Unauthorized"},
    [PROBLEM_FORBIDDEN] = {403, "Forbidden"},
    [PROBLEM_NOT_FOUND] = {404, "Not Found"},
    [PROBLEM_WRONG_METHOD] = {405, "Method Not Allowed"},
    [PROBLEM_CONFLICT] = {409, "Conflict"},
    [PROBLEM_GONE] = {410, "Gone"},
    [PROBLEM_PRECONDITION] = {412, "Precondition Failed"},
    [PROBLEM_TOO_LARGE] = {413, "Content Too Large"},
    [PROBLEM_UNSUPPORTED] = {415, "Unsupported Media Type"},
    [PROBLEM_WRONG_RANGE] = {416, "Range Not Satisfiable"},
    [PROBLEM_WRONG_HOST] = {421, "Misdirected Request"},
    [PROBLEM_TOO_OFTEN] = {429, "Too Many Requests"},
    [PROBLEM_INTERNAL] = {500, "Internal Server Error"},
    [PROBLEM_UNAVAILABLE] = {503, "Service Unavailable"},
    [PROBLEM_DISK_FULL] = {507, "Insufficient Storage"},
};

int problem_status(const struct problem *problem)
{
    return kinds[problem->kind].status;
}

struct json *problem_to_json(const void *ctx, const struct problem *problem)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "title", kinds[problem->kind].title);
    JSON_SET(json, "status", problem_status(problem));
    JSON_SET(json, "code", problem->code);
    JSON_SET(json, "detail", problem->detail);
    for (size_t i = 0; problem->extra && i < problem->extra->count; i++)
        JSON_SET(json, problem->extra->members[i].name, problem->extra->members[i].value);
    return json;
}

int64_t refusal_body_limit(const struct config *config)
{
    return config_largest_body(config) + (1 << 20);
}

const struct problem *refusal_cut_off(const void *ctx)
{
    return problem_new(ctx, PROBLEM_INVALID, "body_cut_off",
                       "The body ended early, so nothing was written. Send it again.");
}

const struct problem *refusal_by_server(const void *ctx, const struct config *config, int status)
{
    if (status == 413)
        return problem_new(ctx, PROBLEM_TOO_LARGE, "body_too_large",
                           "The body is too large. A file may be %s, and a batch %s.",
                           text_of_size(ctx, config->file_size),
                           text_of_size(ctx, config->batch_size));
    if (status == 403)
        return problem_new(ctx, PROBLEM_FORBIDDEN, "forbidden",
                           "The web server does not allow this address.");
    /* Every path leads to a program, so Apache's only 404 is for an encoded NUL. */
    if (status < 500)
        return problem_new(ctx, status == 404 ? PROBLEM_NOT_FOUND : PROBLEM_INVALID,
                           "malformed_request",
                           "The web server refused the request: its path has a broken escape, a "
                           "control character or .., or its body is malformed. Nothing was "
                           "written.");
    if (status == 500)
        return problem_new(ctx, PROBLEM_INTERNAL, "interrupted",
                           "The program stopped before it answered, or did not get the whole body. "
                           "Send the request again.");
    return problem_new(ctx, PROBLEM_UNAVAILABLE, "unavailable",
                       "Saferoom cannot answer just now. Try again; the server log has the cause.");
}
