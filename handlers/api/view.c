/* "Show me this file", as opposed to running it. */
#include "core/view/view.h"

#include "core/base/escape.h"
#include "core/paths.h"
#include "fcgi/deliver.h"
#include "handlers/api/handlers.h"
#include "handlers/api/program.h"

static const struct problem *read_view_order(struct request *req, struct view_order *order)
{
    const char *form = NULL;

    *order = (struct view_order){.project = req->project, .part = 1};
    TRY(path_clean(req->scope, request_param(req, "path"), &order->path));
    TRY(request_query_integer(req, "version", 1, INT32_MAX, &order->version));
    TRY(request_query_integer(req, "part", 1, INT32_MAX, &order->part));
    TRY(request_query(req, "as", &form));
    if (form && !text_equal(form, "source"))
        return problem_new(req->scope, PROBLEM_INVALID, "invalid_query",
                           "\"as\" must be source, or left out.");
    order->as_source = form;
    return NULL;
}

static const struct problem *send_document(struct request *req, struct response *res,
                                           const struct view *view)
{
    struct scope *scope = req->scope;
    enum encoding encoding = deliver_encoding(req, (int64_t)view->document.length);

    res->policy = CONCAT(scope, "sandbox; default-src 'none'; style-src 'nonce-", view->nonce,
                         "'; img-src data:; base-uri 'none'; form-action 'none'; "
                         "frame-ancestors 'self'");
    response_header(res, "Saferoom-Parts", text_format(scope, "%d", (int)view->parts));
    response_header(res, "Vary", "Accept-Encoding");
    if (encoding != ENCODING_IDENTITY)
        response_header(res, "Content-Encoding", encoding_name(encoding));
    return respond_bytes(res, 200, "text/html; charset=utf-8",
                         encoding_apply(scope, encoding, view->document));
}

const struct problem *view_get(struct request *req, struct response *res)
{
    struct scope *scope = req->scope;
    struct view_order order;
    struct view view;

    TRY(read_view_order(req, &order));
    TRY(view_make(scope, &order, &view));
    response_header(res, "Saferoom-View", view.kind);
    response_header(res, "Cross-Origin-Resource-Policy", "same-origin");
    if (view.document.data)
        return send_document(req, res, &view);
    TRY(deliver(req, res, &(struct rendition){.content = &view.file.content},
                view.media_type ? view.media_type : "application/octet-stream"));
    response_header(res, "Content-Disposition",
                    CONCAT(scope, view.media_type ? "inline" : "attachment", "; filename*=UTF-8''",
                           url_encode_path(scope, path_base_name(order.path))));
    return NULL;
}
