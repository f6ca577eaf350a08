#include "handlers/api/cookie.h"

#include <string.h>

#include "core/base/clock.h"

/* No other host can set a __Host- cookie. Browsers keep one jar for all of a host's ports, so the
 * port is in the name, and two installs do not sign each other's people out. */
static const char *name_and_equals(const struct scope *scope)
{
    const struct origin *app = &scope->config->app_origin;

    return text_format(scope, "%ssaferoom-%d=", app->secure ? "__Host-" : "", (int)app->port);
}

const struct problem *cookie_check_origin(const struct request *req)
{
    const char *app = req->scope->config->app_origin.text;
    const char *origin = request_variable(req, "HTTP_ORIGIN");
    const char *site = request_variable(req, "HTTP_SEC_FETCH_SITE");
    bool reads = text_equal(req->method, "GET") || text_equal(req->method, "HEAD");

    if ((origin ? text_equal(origin, app) : reads) &&
        (!site || text_equal(site, "same-origin") || text_equal(site, "none")))
        return NULL;
    return problem_new(req->scope, PROBLEM_FORBIDDEN, "cross_origin_cookie",
                       "A sign-in works only from the pages at %s. From anywhere else, send a key "
                       "in the Authorization header.",
                       app);
}

const struct problem *cookie_read(const struct request *req, const char **secret)
{
    const char *header = request_variable(req, "HTTP_COOKIE");
    struct texts cookies = text_split(req->scope, header ? header : "", ";");
    const char *start = name_and_equals(req->scope);

    *secret = NULL;
    for (size_t i = 0; i < cookies.count; i++) {
        if (!text_starts_with(cookies.items[i], start))
            continue;
        /* One of them was planted, and nothing tells which. */
        if (*secret)
            return problem_new(req->scope, PROBLEM_UNAUTHENTICATED, "ambiguous_cookie",
                               "Another site has set a cookie with Saferoom's name. Clear this "
                               "site's cookies, and sign in again.");
        *secret = cookies.items[i] + strlen(start);
    }
    return *secret ? cookie_check_origin(req) : NULL;
}

void cookie_write(struct response *res, const struct session *session)
{
    struct scope *scope = res->scope;
    long long seconds = session ? (session->expires_at - scope->now) / SECOND_MS : 0;

    response_header(res, "Set-Cookie",
                    text_format(scope, "%s%s; Path=/; Max-Age=%lld; HttpOnly; SameSite=Strict%s",
                                name_and_equals(scope), session ? session->secret : "", seconds,
                                scope->config->app_origin.secure ? "; Secure" : ""));
}
