#include "handlers/api/handlers.h"

#include "handlers/api/ports.h"
#include "handlers/api/program.h"
#include "handlers/api/waits.h"

static const struct problem *post_screenshot(struct request *req)
{
    struct screenshot_order order = {req->project, 0, USUAL_SCREEN_WIDTH, USUAL_SCREEN_HEIGHT};

    TRY(read_port(req, &order.port));
    TRY(request_query_integer(req, "width", 0, INT32_MAX, &order.width));
    TRY(request_query_integer(req, "height", 0, INT32_MAX, &order.height));
    return screenshot_start(req, &order);
}

const struct problem *screenshots_get(struct request *req, struct response *res)
{
    struct screenshot shot;

    if (!req->memo->resumed)
        TRY(post_screenshot(req));
    TRY(screenshot_finish(req, res, &shot));
    if (res->waits)
        return NULL;
    response_header(res, "Saferoom-Rev", text_format(req->scope, "%lld", (long long)shot.rev));
    return respond_bytes(res, 200, "image/png", shot.png);
}

/* Empty, and it reads nothing from its address: only the worker, over DevTools, can fill it. */
const struct problem *unattended_page_get(struct request *req, struct response *res)
{
    (void)req;
    res->policy = "default-src 'none'; script-src 'self'; connect-src 'self'; "
                  "frame-src http: https:; frame-ancestors 'none'";
    return respond_bytes(res, 200, "text/html; charset=utf-8",
                         bytes_of("<!doctype html><title>Saferoom</title>"));
}
