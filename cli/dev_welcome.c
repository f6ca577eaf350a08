#include "cli/dev_welcome.h"

#include <stdio.h>

#include "cli/command.h"
#include "core/base/assets.h"
#include "core/base/clock.h"
#include "core/preview/links.h"
#include "core/sessions.h"
#include "core/writes.h"

static const struct problem *link_example(struct scope *scope, const struct key *key,
                                          struct link *link)
{
    static const char *any[] = {"*"};
    struct file_order file = {
        .project = "example", .path = "index.html", .if_none_match = {any, 1}};
    struct link_order order = {.project = file.project,
                               .creator = key,
                               .path = file.path,
                               .ttl = scope->config->link_max_ttl / SECOND_MS};
    struct write_result result;
    const struct problem *problem =
        file_write(scope, &file, asset_get("conf/example.html"), &result);

    if (problem && problem->kind != PROBLEM_PRECONDITION)
        return problem;
    return link_mint(scope, &order, link);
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
    const struct problem *problem = link_example(scope, &key, &example);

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
