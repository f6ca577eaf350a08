#include "core/preview/visit.h"

#include <string.h>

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

static const struct problem *open_rev(struct scope *scope, const char *path, struct visit *visit)
{
    const struct claims *claims = &visit->claims;
    struct rev *rev = &visit->rev;
    bool has_slash = !*path || text_ends_with(path, "/");
    struct file file;

    if (!store_get(scope, Q_rev_by_link,
                   IN(claims->link_id, claims->project_id, claims->deadline, scope->now),
                   REV_COLUMNS(rev)))
        return visit_refusal(scope);
    visit->path = has_slash ? CONCAT(scope, path, "index.html") : path;
    visit->absence = rev_find(scope, rev, visit->path, &file);
    /* A root with no index.html opens at the entry, if that is beside it. */
    if (visit->absence && !*path && !strchr(rev->entry, '/')) {
        visit->path = rev->entry;
        visit->absence = rev_find(scope, rev, visit->path, &file);
    }
    if (!visit->absence) {
        visit->path = file.path;
        visit->content = file.content;
        return NULL;
    }
    visit->blank = rev->port == SNIPPET_PORT && text_equal(visit->path, BLANK_PAGE);
    visit->folder = !has_slash && !rev_find(scope, rev, CONCAT(scope, path, "/index.html"), &file);
    if (visit->blank || visit->folder)
        visit->absence = NULL;
    return NULL;
}

const struct problem *visit_open(struct scope *scope, const char *token, const char *path,
                                 struct visit *visit)
{
    *visit = (struct visit){.token = token};
    if (!token_verify(scope, token, &visit->claims))
        return visit_refusal(scope);
    visit->content.project_id = visit->claims.project_id;
    visit->is_port = visit->claims.port != 0;
    if (!visit->is_port)
        return open_file(scope, path, visit);
    TRY(store_begin_read(scope));
    return store_end(scope, open_rev(scope, path, visit));
}
