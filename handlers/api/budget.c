#include "core/diagnosis/budget.h"

#include "core/base/fields.h"
#include "handlers/api/handlers.h"

const struct problem *budget_show(struct request *req, struct response *res)
{
    struct budget budget;

    TRY(budget_read(req->scope, &budget));
    return respond_json(res, 200, budget_to_json(req->scope, &budget));
}

const struct problem *budget_put(struct request *req, struct response *res)
{
    struct budget budget;
    int64_t limit = 0;

    TRY(fields_read(req->scope, req->json, FIELDS(REQUIRED("limit", &limit))));
    TRY(budget_raise(req->scope, limit, &budget));
    return respond_json(res, 200, budget_to_json(req->scope, &budget));
}
