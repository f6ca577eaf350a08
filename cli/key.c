#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/errors/sentry.h"
#include "core/keys.h"
#include "core/preview/rotation.h"

static const struct problem *create(struct scope *scope, const struct options *options)
{
    struct key_order order = {
        .role = options->role ? options->role : "agent",
        .name = options->name,
        .projects = text_split(scope, texts_join(scope, options->projects, ","), ","),
        .ttl = TTL_UNSET,
    };
    struct key key;

    if (!options->role && !order.projects.count)
        return USAGE(scope, "Give --project NAME for an agent key, or --role.");
    if (options->ttl && !text_to_integer(options->ttl, &order.ttl))
        return USAGE(scope, "--ttl takes a whole number of seconds.");
    TRY(key_create(scope, &order, &key));

    const char *dsn = key.role == ROLE_INGEST ? sentry_dsn(scope, &key) : NULL;

    if (options->json) {
        struct json *json = key_to_json(scope, &key);

        if (dsn)
            JSON_SET(json, "dsn", dsn);
        print_json(scope, json);
        return NULL;
    }
    fprintf(stderr, "Made the %s key %s. It is shown only this once:\n", order.role,
            id_format(scope, key.id));
    puts(key.secret);
    /* Standard output holds the key alone, for scripts. */
    if (dsn && fflush(stdout) == 0)
        fprintf(stderr, "For a Sentry SDK, the DSN is %s\n", dsn);
    return NULL;
}

static void print_row(const void *ctx, const struct key *key)
{
    printf("%-16s  %-8s  %-24s  %-20s  %s\n", id_format(ctx, key->id), role_name(key->role),
           key->expires_at ? clock_format(ctx, key->expires_at) : "never",
           key->projects.count ? texts_join(ctx, key->projects, ",") : "-",
           key->name ? text_printable(ctx, key->name) : "-");
}

static const struct problem *list(struct scope *scope, const struct options *options)
{
    struct json *reply = json_object(scope);
    struct keys keys;

    TRY(key_list(scope, &(struct page){.limit = INT32_MAX}, &keys));
    if (options->json) {
        JSON_SET(reply, "keys", keys_to_json(reply, keys));
        print_json(scope, reply);
        return NULL;
    }
    printf("%-16s  %-8s  %-24s  %-20s  %s\n", "ID", "ROLE", "EXPIRES", "PROJECTS", "NAME");
    for (size_t i = 0; i < keys.count; i++)
        print_row(scope, &keys.items[i]);
    return NULL;
}

static const struct problem *revoke(struct scope *scope, const struct options *options)
{
    return key_revoke(scope, options->arguments.items[1]);
}

static const struct problem *rotate(struct scope *scope, const struct options *options)
{
    struct rotation rotation = {.leaked = options->leaked};

    TRY(rotation_run(scope, &rotation));
    if (options->json)
        print_json(scope, rotation_to_json(scope, &rotation));
    else
        printf("A new key signs links. Live links that %s: %" PRId64 ".\n",
               rotation.leaked ? "were ended" : "go on working",
               rotation.leaked ? rotation.links_ended : rotation.links_kept);
    return NULL;
}

static const struct {
    const char *name;
    size_t words;
    const struct problem *(*run)(struct scope *scope, const struct options *options);
} actions[] = {
    {"create", 1, create}, {"list", 1, list}, {"revoke", 2, revoke}, {"rotate", 1, rotate}};

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct scope *scope;

    for (size_t i = 0; i < COUNT(actions); i++) {
        if (options->arguments.count == actions[i].words &&
            text_equal(options->arguments.items[0], actions[i].name)) {
            TRY(command_open(ctx, options, &scope));
            return actions[i].run(scope, options);
        }
    }
    return USAGE(ctx, "Say `saferoom key create`, `list`, `revoke ID` or `rotate`.");
}

const struct command command_key = {
    "key",
    "Create, list and revoke API keys, and rotate the key that signs links",
    "Usage: saferoom key create [--role ROLE] [--project NAME]... [--ttl SECONDS] [--name TEXT]\n"
    "       saferoom key list\n"
    "       saferoom key revoke ID\n"
    "       saferoom key rotate [--leaked]\n\n"
    "Works on the store directly. Revoking a key ends the links and tokens that it made.\n"
    "An ingest key comes with a DSN, which is all that a Sentry SDK needs.\n"
    "`rotate` replaces the key that signs links, and no API key. Live links go on working.\n\n"
    "  --role ROLE     admin, agent, ingest, operator or monitor; agent if --project is given\n"
    "  --project NAME  a project that an agent key may use; NAME may end in *\n"
    "  --ttl SECONDS   the key's life; by default it never expires\n"
    "  --name TEXT     a note to tell keys apart\n"
    "  --leaked        with `rotate`: end every link, and forget the old signing keys\n"
    "  --json          print JSON, as the API does\n"
    "  --config FILE   by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config role project ttl name leaked json",
    run,
};
