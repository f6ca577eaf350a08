#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/serving.h"
#include "cli/share.h"
#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/paths.h"
#include "core/preview/ports.h"

/* An editor's save is several events, and a build's is many. */
enum {
    QUIET_MS = 50,
    LONGEST_BURST_MS = 1000
};

/* Events say only that it is time to look: each round lists the folder again. */
static bool await_change(int watcher, int timeout_ms)
{
    struct pollfd waiting = {.fd = watcher, .events = POLLIN};
    char discarded[16384];

    if (poll(&waiting, 1, timeout_ms) <= 0)
        return false;
    for (int64_t end = clock_steady() + LONGEST_BURST_MS;
         read(watcher, discarded, sizeof(discarded)) > 0 && clock_steady() < end &&
         poll(&waiting, 1, QUIET_MS) > 0;)
        continue;
    return true;
}

/* No change to the files can mend these. */
static bool is_lasting(const struct serving *serving, const struct problem *problem)
{
    bool absent =
        text_equal(problem->code, "unreachable") || text_equal(problem->code, "unexpected_reply");
    int64_t status = json_get_integer(problem->extra, "status", 0);

    return status == 401 || status == 403 || text_equal(problem->code, "usage") ||
           (absent && !serving->was_shown);
}

/* A problem is told once, however long it lasts. */
static void tell(const void *ctx, const struct problem *problem, char **told)
{
    const char *text = !problem ? "" : problem->cause ? problem->cause : problem->detail;

    if (problem && !text_equal(text, *told))
        terminal_note(problem, "saferoom: %s", text);
    talloc_free(*told);
    *told = CONCAT(ctx, text);
}

static const struct problem *watch(const void *ctx, struct serving *serving)
{
    void *scratch = must(talloc_new(ctx));
    char *told = NULL;

    serving->folder.watcher = inotify_init1(IN_CLOEXEC);
    if (serving->folder.watcher < 0)
        return problem_from_errno(ctx, "watch", serving->folder.path);
    terminal_note(ctx, "Watching %s. Ctrl-C stops.", serving->folder.path);
    for (bool due = true;; talloc_free_children(scratch)) {
        const struct problem *problem = NULL;
        const struct problem *verdict;

        if (due)
            problem = serving_round(scratch, serving, &verdict);
        else if (serving->was_shown)
            problem = console_print_new(scratch, serving->remote, serving->port,
                                        serving->options->json, &serving->printed);
        if (problem && is_lasting(serving, problem))
            return problem;
        tell(ctx, problem, &told);
        terminal_clear_status();

        /* No event will say that the server is back, or that the folder itself is. */
        bool retry = due && problem && problem->kind == PROBLEM_UNAVAILABLE;

        due = await_change(serving->folder.watcher, CONSOLE_POLL_MS) || retry;
    }
}

static const struct problem *choose_folder(const void *ctx, const char *given,
                                           struct serving *serving)
{
    struct stat status;

    if (stat(given, &status) != 0)
        return problem_from_errno(ctx, "read", given);
    serving->folder.path = given;
    if (S_ISDIR(status.st_mode))
        return NULL;
    return USAGE(ctx,
                 "%s is a file. Say `saferoom serve %s --entry %s` to upload its whole folder, or "
                 "`saferoom preview %s` for the file alone.",
                 given, disk_parent(ctx, given), path_base_name(given), given);
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct serving serving = {.options = options,
                              .folder = {.include = options->includes, .watcher = -1},
                              .entry = options->entry,
                              .port = USUAL_PORT};
    const struct problem *verdict;

    if (options->arguments.count != 1)
        return USAGE(ctx, "Say `saferoom serve DIR`.");
    TRY(option_number(ctx, "port", options->port, LAST_PORT, &serving.port));
    TRY(option_number(ctx, "ttl", options->ttl, INT32_MAX, &serving.ttl));
    TRY(remote_open(ctx, options, &serving.remote));
    TRY(choose_folder(ctx, options->arguments.items[0], &serving));
    TRY(share_place(ctx, options, serving.folder.path, "local", &serving.dir));
    if (options->watch)
        return watch(ctx, &serving);
    TRY(serving_round(ctx, &serving, &verdict));
    return verdict;
}

const struct command command_serve = {
    "serve",
    "Upload a folder, run it, and print its link and console",
    "Usage: saferoom serve DIR [OPTION]...\n\n"
    "Uploads what has changed in DIR, serves it, and prints a link and the page's console.\n"
    "Secrets, dot folders and folders such as node_modules stay on this machine.\n"
    "Exits with 3 if the page has errors, and with 4 if it did not run.\n\n"
    "  --watch          go on: serve each change, and print the console as it comes\n"
    "  --entry PAGE     the first page; by default index.html\n"
    "  --include NAME   a skipped folder to upload after all, such as dist; may be repeated\n"
    "  --port N         names the preview; by default 5173\n"
    "  --as FOLDER      its folder in the project, whose other files are deleted;\n"
    "                   by default local/ and DIR's name\n" SHARE_HELP,
    "watch entry include port " SHARE_OPTIONS,
    run,
};
