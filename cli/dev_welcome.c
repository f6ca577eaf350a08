#include "cli/dev_welcome.h"

#include <stdio.h>

#include "cli/command.h"
#include "cli/dev_examples.h"
#include "core/base/clock.h"
#include "core/preview/links.h"
#include "core/projects.h"
#include "core/sessions.h"

/* Leaves `link` alone if the example has been deleted. */
static const struct problem *link_example(struct scope *scope, const struct key *key, bool is_new,
                                          struct link *link)
{
    struct link_order order = {.project = EXAMPLE_PROJECT,
                               .creator = key,
                               .path = EXAMPLE_PAGE,
                               .ttl = scope->config->link_max_ttl / SECOND_MS};

    if (is_new)
        TRY(dev_add_examples(scope, key));

    const struct problem *problem = link_mint(scope, &order, link);

    return problem && problem->kind == PROBLEM_NOT_FOUND ? NULL : problem;
}

/* Every start leaves a key behind. */
static bool store_is_new(struct scope *scope)
{
    struct key admin = {.role = ROLE_ADMIN};
    struct keys keys;

    return !key_list(scope, &(struct page){.limit = 1}, &keys) && !keys.count &&
           !project_list(scope, &admin, &(struct page){.limit = 1}).count;
}

static void print_welcome(const struct scope *scope, const char *key, const char *login,
                          const char *example)
{
    const struct config *config = scope->config;
    const char *app = config->app_origin.text;

    printf("\nSaferoom is running. Ctrl-C stops it.\n\n"
           "  API       %s/api/v1\n  Previews  %s\n  Key       %s\n  Settings  %s\n",
           app, config->preview_origin.text, key, text_printable(scope, config->path));
    printf("\nOpen this link to sign in. It works once; after that, paste the key.\n\n  %s\n",
           login);
    if (example)
        printf("\nOr go straight to a page in the sandbox:\n\n  %s\n", example);
    printf(
        "\nRun a page of your own. In a folder that holds an index.html, paste these two lines,\n"
        "then open the \"url\" that the second prints:\n\n"
        "  curl -H 'Authorization: Bearer %s' -T index.html "
        "%s/api/v1/projects/demo/files/index.html\n"
        "  curl -H 'Authorization: Bearer %s' -d '{\"path\": \"index.html\"}' "
        "%s/api/v1/projects/demo/links\n\n",
        key, app, key, app);
}

const struct problem *dev_welcome(struct scope *scope, bool as_json, pid_t server_pid,
                                  pid_t worker_pid)
{
    struct json *json = json_object(scope);
    bool is_new = store_is_new(scope);
    struct link example = {0};
    struct login_link login;
    struct key key;

    TRY(key_create(scope,
                   &(struct key_order){.role = "admin", .name = "saferoom dev", .ttl = TTL_UNSET},
                   &key));
    TRY(session_make_link(scope, &key, &login));

    /* A link from one's own terminal meets no mail scanner, so it need not wait for a click. */
    const char *login_url = CONCAT(scope, login.url, "&now");

    /* Limits that leave no room for the example do not stop the server. */
    const struct problem *problem = link_example(scope, &key, is_new, &example);

    if (problem)
        problem_log(problem_at(scope, "No example", problem));
    JSON_SET(json, "app_origin", scope->config->app_origin.text);
    JSON_SET(json, "preview_origin", scope->config->preview_origin.text);
    JSON_SET(json, "api_key", key.secret);
    JSON_SET(json, "login_url", login_url);
    JSON_SET(json, "example_url", example.url);
    JSON_SET(json, "config", scope->config->path);
    JSON_SET(json, "server_pid", server_pid);
    JSON_SET(json, "worker_pid", worker_pid);
    if (as_json)
        print_json(scope, json);
    else
        print_welcome(scope, key.secret, login_url, example.url);
    fflush(stdout);
    return NULL;
}
