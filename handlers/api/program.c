/* What every API request goes through: host, origin, route, key, body, and then its handler. */
#include "handlers/api/program.h"

#include <string.h>
#include <strings.h>

#include "core/base/sites.h"
#include "core/projects.h"
#include "core/refusals.h"
#include "handlers/api/cookie.h"

static void start_reply(struct request *req, struct response *res)
{
    (void)req;
    res->policy = APP_POLICY;
    response_header(res, "X-Content-Type-Options", "nosniff");
    response_header(res, "Cache-Control", "private, no-cache, no-transform");
    response_header(res, "Vary", "Origin");
}

static const struct problem *check_origin(struct request *req, struct response *res,
                                          const struct route *route)
{
    const char *text = request_variable(req, "HTTP_ORIGIN");
    struct origin origin;

    if (route && route->access == NO_KEY_ANY_ORIGIN)
        text = "*";
    else if (!text)
        return NULL;
    else if (origin_parse(req->scope, text, &origin) || !sites_trust(req->scope->config, &origin))
        return problem_new(req->scope, PROBLEM_FORBIDDEN, "origin_not_trusted",
                           "Pages on %s may not call this API. If it is yours, and is not the "
                           "preview site, add it to trusted_origins.",
                           text_excerpt(req->scope, text));
    response_header(res, "Access-Control-Allow-Origin", text);
    response_header(res, "Access-Control-Expose-Headers", "*");
    return NULL;
}

static const struct problem *allow_preflight(struct response *res)
{
    response_header(res, "Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, DELETE");
    /* Firefox reuses a preflight only for the headers that it names. */
    response_header(res, "Access-Control-Allow-Headers",
                    "Authorization, Content-Type, Last-Event-ID, *");
    response_header(res, "Access-Control-Max-Age", "7200");
    return respond_empty(res, 204);
}

static const struct problem *authenticate(struct request *req)
{
    static const char scheme[] = "Bearer ";
    const char *header = request_variable(req, "HTTP_AUTHORIZATION");
    struct scope *scope = req->scope;
    const char *session = NULL;

    if (!header)
        TRY(cookie_read(req, &session));
    if (session)
        return session_authenticate(scope, session, &req->key);
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return problem_new(scope, PROBLEM_UNAUTHENTICATED, "missing_key",
                           "Send a key in the header \"Authorization: Bearer KEY\".");
    header += strlen(scheme);
    return key_authenticate(scope, header + strspn(header, " "), &req->key);
}

static const struct problem *authorize(struct request *req, const struct route *route)
{
    struct scope *scope = req->scope;

    TRY(authenticate(req));
    if (!(req->key.role & route->access))
        return problem_new(scope, PROBLEM_FORBIDDEN, "role_not_allowed",
                           "The %s role may not make this call. Use a key with more rights.",
                           role_name(req->key.role));
    req->project = request_param(req, "project");
    if (!req->project)
        return NULL;
    TRY(project_check_name(scope, req->project));
    if (!key_covers_project(&req->key, req->project))
        return problem_new(scope, PROBLEM_FORBIDDEN, "project_not_allowed",
                           "This key is not for the project \"%s\". Use one that is.",
                           req->project);
    return NULL;
}

static const struct problem *follow(const struct route *route, struct request *req,
                                    struct response *res)
{
    if (!(route->access & NO_KEY))
        TRY(authorize(req, route));
    TRY(router_read_body(route, req));
    return route->handle(req, res);
}

static const struct problem *dispatch(struct request *req, struct response *res)
{
    const struct origin *app = &req->scope->config->app_origin;
    const struct route *route = NULL;
    const struct problem *unrouted = router_find(api_routes, req, res, &route);

    TRY(check_origin(req, res, route));
    TRY(request_server_refusal(req));
    /* Load balancers ask for /healthz by address. */
    if (!text_equal(request_host(req), app->host) && !text_equal(req->path, "/healthz"))
        return problem_new(req->scope, PROBLEM_WRONG_HOST, "wrong_host", "The API is at %s.",
                           app->text);
    if (text_equal(req->method, "OPTIONS"))
        return allow_preflight(res);
    TRY(unrouted);
    TRY(program_use_store(req));
    /* A call with a key and no body waits for nothing while it reads. */
    if (route->body == BODY_NONE && !(route->access & NO_KEY))
        store_hold_moment(req->scope);

    const struct problem *problem = follow(route, req, res);

    store_drop_moment(req->scope);
    return problem;
}

static void explain(struct request *req, struct response *res, const struct problem *problem)
{
    struct json *document = problem_to_json(req->scope, problem);

    if (problem->kind == PROBLEM_UNAUTHENTICATED)
        response_header(res, "WWW-Authenticate", "Bearer");
    if (problem->kind >= PROBLEM_INTERNAL)
        JSON_SET(document, "request_id", req->scope->request_id);
    respond_bytes(res, problem_status(problem), "application/problem+json",
                  json_line(req->scope, document));
}

const struct program api_program = {SERVICE_API, start_reply, dispatch, explain};
