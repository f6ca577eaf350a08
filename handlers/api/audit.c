#include "core/audit.h"

#include "handlers/api/handlers.h"

const struct problem *audit_get(struct request *req, struct response *res)
{
    struct audit_filter filter = {0};
    struct json *entries;
    struct page page;

    TRY(request_query(req, "action", &filter.action));
    TRY(request_query(req, "id", &filter.id));
    TRY(request_query(req, "project", &filter.project));
    TRY(request_query(req, "from", &filter.from));
    TRY(request_query(req, "to", &filter.to));
    TRY(request_page(req, 100, &page));
    TRY(audit_list(req->scope, &filter, &page, &entries));
    return respond_page(res, "entries", entries, &page);
}
