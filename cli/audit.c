#include "core/audit.h"

#include <stdio.h>

#include "cli/command.h"
#include "core/base/memory.h"

enum {
    USUAL_LIMIT = 50,
    PAGE_SIZE = 500
};

static void add_word(struct buffer *line, const char *label, const char *value)
{
    if (value)
        buffer_add_format(line, "%s%s", label, value);
}

static void print_line(const void *ctx, const struct json *entry)
{
    const struct json *actor = json_get(entry, "actor");
    const struct json *details = json_get(entry, "details");
    struct buffer line = {.ctx = ctx};

    add_word(&line, "", json_get_text(entry, "at"));
    add_word(&line, "  ", json_get_text(entry, "action"));
    add_word(&line, " ", json_get_text(entry, "subject_id"));
    add_word(&line, " in ", json_get_text(entry, "project"));
    add_word(&line, " by user ", json_get_text(actor, "user"));
    add_word(&line, " by key ", json_get_text(actor, "key_id"));
    if (json_get_text(actor, "name"))
        add_word(&line, " ", json_encode(ctx, json_get(actor, "name")).data);
    add_word(&line, " from ", json_get_text(entry, "client_address"));
    if (details->count)
        add_word(&line, "  ", json_encode(ctx, details).data);
    puts(text_printable(ctx, buffer_text(&line)));
}

/* A page at a time, so that a whole trail takes little memory. */
static const struct problem *print_entries(struct scope *scope, const struct audit_filter *filter,
                                           int64_t left, bool as_json)
{
    for (struct page page = {0}; left > 0; left -= PAGE_SIZE) {
        struct scope *turn = scope_new(scope, scope->config, scope->store);
        struct json *entries;

        page.limit = left < PAGE_SIZE ? left : PAGE_SIZE;
        TRY(audit_list(turn, filter, &page, &entries));
        for (size_t i = 0; i < entries->count; i++)
            (as_json ? print_json : print_line)(turn, entries->members[i].value);
        if (!page.next)
            break;
        page.after = CONCAT(scope, page.next);
        talloc_free(turn);
    }
    return NULL;
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct audit_filter filter = {
        .action = options->action,
        .id = options->id,
        .project = options->projects.count ? options->projects.items[0] : NULL,
        .from = options->from,
        .to = options->to,
    };
    int64_t limit = options->from ? INT64_MAX : USUAL_LIMIT;
    struct scope *scope;

    if (options->arguments.count || options->projects.count > 1)
        return USAGE(ctx, "`saferoom audit` takes only options, each once. See its --help.");
    TRY(option_number(ctx, "limit", options->limit, INT32_MAX, &limit));
    TRY(command_open(ctx, options, &scope));
    return print_entries(scope, &filter, limit, options->json);
}

const struct command command_audit = {
    "audit",
    "Show who made and revoked keys, signed in, and ran diagnoses",
    "Usage: saferoom audit [--action NAME] [--id ID] [--project NAME] [--from TIME] [--to TIME]\n"
    "                      [--limit N] [--json]\n\n"
    "Prints the audit trail, newest first. Works on the store directly.\n\n"
    "  --action NAME   such as key.revoked, or key for all that start so\n"
    "  --id ID         what this key did, and what was done to this key, link or diagnosis\n"
    "  --project NAME  only acts in this project\n"
    "  --from TIME     such as 2027-01-31 or 2027-01-31T09:00Z\n"
    "  --to TIME       only acts before this\n"
    "  --limit N       the most entries; by default 50, or all if --from is given\n"
    "  --json          print a line of JSON for each entry, as the API gives it\n"
    "  --config FILE   by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n",
    "config action id project from to limit json",
    run,
};
