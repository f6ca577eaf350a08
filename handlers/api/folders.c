#include "core/folders.h"

#include "handlers/api/handlers.h"

const struct problem *folders_get(struct request *req, struct response *res)
{
    struct folder_order order = {.project = req->project};
    struct json *entries;
    struct page page;

    TRY(request_page(req, 100, &page));
    TRY(request_query(req, "dir", &order.dir));
    TRY(request_query(req, "q", &order.search));
    TRY(folder_list(req->scope, &order, &page, &entries));
    return respond_page(res, "entries", entries, &page);
}
