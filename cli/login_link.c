#include <stdio.h>

#include "cli/command.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/sessions.h"
#include "sql/store.h"

/* Nobody is shown its secret, and it expires with the longest session that the link can start. */
static const struct problem *make_key(struct scope *scope, const struct options *options,
                                      struct key *key)
{
    const char *usual_role = options->projects.count ? "agent" : "admin";
    struct key_order order = {
        .role = options->role ? options->role : usual_role,
        .name = options->name ? options->name : "saferoom login-link",
        .projects = text_split(scope, texts_join(scope, options->projects, ","), ","),
        .ttl = (scope->config->login_link_ttl + scope->config->session_ttl) / SECOND_MS,
    };

    return key_create(scope, &order, key);
}

static const struct problem *make_link(struct scope *scope, const struct options *options,
                                       struct key *key, struct login_link *link)
{
    TRY(make_key(scope, options, key));
    return session_make_link(scope, key, link);
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct json *json = json_object(ctx);
    struct login_link link = {0};
    struct key key = {0};
    struct scope *scope;

    if (options->arguments.count)
        return USAGE(ctx, "`saferoom login-link` takes only options. See its --help.");
    TRY(command_open(ctx, options, &scope));
    TRY(store_begin(scope));
    TRY(store_end(scope, make_link(scope, options, &key, &link)));
    if (options->json) {
        JSON_SET(json, "url", link.url);
        JSON_SET(json, "expires_at", json_of_time(json, link.expires_at));
        JSON_SET(json, "key_id", id_format(json, key.id));
        print_json(ctx, json);
        return NULL;
    }
    fprintf(stderr, "This link signs one person in as %s, until %s. Its key is %s.\n",
            role_name(key.role), clock_format(ctx, link.expires_at), id_format(ctx, key.id));
    puts(link.url);
    return NULL;
}

const struct command command_login_link = {
    "login-link",
    "Print a link that signs one person in to the web pages",
    "Usage: saferoom login-link [--role ROLE] [--project NAME]... [--name TEXT]\n\n"
    "The link works once, within sign_in.link_ttl. It has a key of its own, and\n"
    "`saferoom key revoke` on that key signs the person out.\n\n"
    "  --role ROLE     admin (the default), agent or operator; agent if --project is given\n"
    "  --project NAME  a project that the person may use; NAME may end in *\n"
    "  --name TEXT     who it is for, as `saferoom key list` shows it\n"
    "  --json          print {url, expires_at, key_id}\n"
    "  --config FILE   by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config role project name json",
    run,
};
