#include <stdlib.h>
#include <sys/stat.h>

#include "cli/folder.h"
#include "cli/share.h"
#include "cli/terminal.h"
#include "core/base/escape.h"
#include "core/preview/secrets.h"

static const struct problem *read_file(const void *ctx, const char *name, struct bytes *bytes)
{
    char *real = realpath(name, NULL);
    struct local_file file = {.source = CONCAT(ctx, real ? real : name)};
    struct stat status;

    free(real);
    if (stat(file.source, &status) != 0)
        return problem_from_errno(ctx, "read", name);
    if (!S_ISREG(status.st_mode))
        return USAGE(ctx, "%s is not a file. For a folder, use `saferoom serve`.", name);
    file.size = status.st_size;
    TRY(local_file_read(ctx, ctx, &file, bytes));
    if (!file.sha256 || secrets_include(&(struct file){.path = file.source}) ||
        secrets_include(&(struct file){.path = name}))
        return problem_new(ctx, PROBLEM_FORBIDDEN, "never_served",
                           "%s is a secret, or holds a private key, so it was not sent.", name);
    return NULL;
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct json *order = json_object(ctx);
    struct bytes bytes = {0};
    const struct json *link;
    struct remote *remote;
    const char *path;
    int64_t ttl = 0;

    if (options->arguments.count != 1)
        return USAGE(ctx, "Say `saferoom preview FILE`.");
    TRY(option_number(ctx, "ttl", options->ttl, INT32_MAX, &ttl));
    TRY(remote_open(ctx, options, &remote));
    TRY(read_file(ctx, options->arguments.items[0], &bytes));
    TRY(share_place(ctx, options, options->arguments.items[0], "local-files", &path));

    struct progress progress = progress_start("Uploading", (int64_t)bytes.length);
    const char *route =
        remote_project_path(ctx, remote, CONCAT(ctx, "/files/", url_encode_path(ctx, path)));

    TRY(remote_call(ctx, remote, CALL("PUT", route, .body = bytes, .progress = &progress), NULL));
    JSON_SET(order, "path", path);
    TRY(share_link(ctx, remote, order, ttl, &link));
    if (options->json) {
        print_json(ctx, link);
    } else {
        terminal_print(ctx, reply_text(link, "url"));
        terminal_note(ctx, "The link works until %s.", reply_text(link, "expires_at"));
    }
    if (options->open)
        share_open(ctx, reply_text(link, "url"));
    return NULL;
}

const struct command command_preview = {
    "preview",
    "Upload one file and print a link to it",
    "Usage: saferoom preview FILE [OPTION]...\n\n"
    "Uploads FILE and prints a link that shows it in the sandbox, where it can load nothing else.\n"
    "For a page with scripts, styles or images beside it, use `saferoom serve`.\n\n"
    "  --as PATH        its path in the project; by default local-files/ and its name\n" SHARE_HELP,
    SHARE_OPTIONS,
    run,
};
