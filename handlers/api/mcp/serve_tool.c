/* The serve tool, and the folder that a model means by what it gives. */
#include <string.h>

#include "core/paths.h"
#include "handlers/api/mcp/arguments.h"
#include "handlers/api/waits.h"

/* The result comes as soon as the page loads, and asking again would cost a model a whole turn. */
enum {
    SERVE_WAIT_MS = 20000
};

/* Sets `dir` and `entry` from the path of a page in the project. */
static void aim_at(struct call *call, struct serve_order *order, const char *page)
{
    order->entry = path_base_name(page);
    order->dir =
        order->entry == page ? "." : text_copy(call, page, (size_t)(order->entry - page) - 1);
}

static bool is_file(struct scope *scope, int64_t project_id, const char *text)
{
    const char *path;
    struct file file;

    return !path_clean(scope, text, &path) && file_find(scope, project_id, path, &file);
}

/* The only index.html that could be served, if there is just one. */
static const char *only_index(struct scope *scope, int64_t project_id)
{
    struct rev whole = {.prefix = "", .include = ""};
    struct files files = file_list(scope, project_id, "", NULL);
    const char *found = NULL;

    for (size_t i = 0; i < files.count; i++) {
        if (!text_equal(path_base_name(files.items[i].path), "index.html") ||
            !rev_serves(scope, &whole, &files.items[i]))
            continue;
        if (found)
            return NULL;
        found = files.items[i].path;
    }
    return found;
}

/* Changes an order that failed to the one that was plainly meant, if there is one. */
static bool mend(struct scope *scope, int64_t project_id, struct call *call,
                 struct serve_order *order)
{
    const char *prefix;
    const char *index;

    if (path_clean_folder(scope, order->dir, &prefix))
        return false;
    if (*prefix && is_file(scope, project_id, order->dir))
        aim_at(call, order, order->dir);
    else if (*prefix && order->entry && text_starts_with(order->entry, prefix) &&
             is_file(scope, project_id, order->entry))
        order->entry += strlen(prefix);
    else if (!*prefix && (!order->entry || text_equal(order->entry, "index.html")) &&
             (index = only_index(scope, project_id)))
        aim_at(call, order, index);
    else
        return false;
    return true;
}

static const struct problem *start(struct request *req, struct response *res, struct call *call)
{
    struct serve_order order = {.project = req->project, .port = USUAL_PORT};
    struct project project;

    (void)res;
    TRY(fields_read(call, call->arguments,
                    FIELDS(OPTIONAL("dir", &order.dir), OPTIONAL("entry", &order.entry),
                           OPTIONAL("port", &order.port), OPTIONAL("include", &order.include))));
    order.dir = argument_path(call, "dir");
    order.entry = argument_path(call, "entry");
    TRY(project_get(req->scope, req->project, &project));

    const struct problem *problem = serve_start(req, &order, SERVE_WAIT_MS);

    if (!problem ||
        !(text_equal(problem->code, "not_a_folder") ||
          text_equal(problem->code, "entry_not_found")) ||
        !mend(req->scope, project.id, call, &order))
        return problem;
    call_say(call, "(Assumed \"dir\": \"%s\" and \"entry\": \"%s\".)\n", order.dir, order.entry);
    return serve_start(req, &order, SERVE_WAIT_MS);
}

static const struct problem *finish(struct request *req, struct response *res, struct call *call)
{
    struct json *report;

    TRY(serve_finish(req, res, &report));
    if (!res->waits)
        call_say(call, "%s", json_get_text(report, "text"));
    return NULL;
}

const struct tool tool_serve = {
    "serve",
    "Run a folder of static files as a web app, and report its errors. Call it once: later writes "
    "reload it. There is no build step and no backend.",
    PARAMETERS(
        {"dir", FIELD_TEXT, false, "The folder. By default, the project's root",
         "path directory folder root"},
        {"port", FIELD_INTEGER, false, "A number to name this preview. By default 5173", NULL},
        {"entry", FIELD_TEXT, false, "The first page, from dir. By default index.html",
         "file page index"},
        {"include", FIELD_TEXTS, false, "Skipped folders to serve too, such as dist", NULL}),
    "{\"dir\":\"app\"}",
    TOOL_ADDS,
    .start = start,
    .finish = finish,
};
