#include "core/preview/visit.h"

#include "core/paths.h"
#include "sql/store.h"

const struct problem *visit_refusal(const void *ctx)
{
    return problem_new(ctx, PROBLEM_FORBIDDEN, "link_expired",
                       "Preview links work for a short time, and can be withdrawn. Go back to "
                       "where you found this one, or ask for a new one.");
}

/* A link to one file has one address, so any other is an altered link. */
static const struct problem *open_file(struct scope *scope, const char *path, struct visit *visit)
{
    const struct claims *claims = &visit->claims;
    struct content *content = &visit->content;

    if (!store_get(scope, Q_link_file,
                   IN(claims->link_id, claims->project_id, claims->deadline, scope->now),
                   OUT(&visit->path, &content->sha256, &content->size, &content->is_utf8)))
        return visit_refusal(scope);
    visit->path = path_base_name(visit->path);
    return text_equal(path, visit->path) ? NULL : visit_refusal(scope);
}

const struct problem *visit_open(struct scope *scope, const char *token, const char *path,
                                 struct visit *visit)
{
    *visit = (struct visit){.token = token};
    if (!token_verify(scope, token, &visit->claims))
        return visit_refusal(scope);
    visit->content.project_id = visit->claims.project_id;
    return open_file(scope, path, visit);
}
