#include "cli/share.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "core/paths.h"

const struct problem *share_place(const void *ctx, const struct options *options, const char *local,
                                  const char *parent, const char **place)
{
    const char *prefix;
    char *real = realpath(local, NULL);

    if (!real)
        return problem_from_errno(ctx, "read", local);

    const char *wanted = options->as ? options->as : CONCAT(ctx, parent, "/", path_base_name(real));
    bool is_top = !options->as && !*path_base_name(real);

    free(real);
    TRY(problem_at(ctx, "Choose a place with --as", path_clean_folder(ctx, wanted, &prefix)));
    if (!*prefix || is_top)
        return USAGE(ctx, "Give --as a place inside the project, such as app, and not its root.");
    *place = text_copy(ctx, prefix, strlen(prefix) - 1);
    return NULL;
}

const struct problem *share_link(const void *ctx, struct remote *remote, struct json *order,
                                 int64_t ttl, const struct json **link)
{
    if (ttl)
        JSON_SET(order, "ttl", ttl);
    return remote_call(
        ctx, remote, CALL("POST", remote_project_path(ctx, remote, "/links"), .json = order), link);
}

void share_open(const void *ctx, const char *url)
{
    const char *browser = getenv("BROWSER");
    const char *argv[] = {browser && *browser ? browser : "xdg-open", url, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t pid;

    /* The server chose it, and xdg-open would also run a file or a handler of another scheme. */
    if (!text_starts_with(url, "http://") && !text_starts_with(url, "https://"))
        return;
    unsetenv("SAFEROOM_KEY");
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    /* Ctrl-C is for us, and not for the browser. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    int error = posix_spawnp(&pid, argv[0], &actions, &attributes, (char *const *)argv, environ);

    if (error)
        terminal_note(ctx, "Cannot start %s: %s. Set BROWSER, or open the link yourself.", argv[0],
                      strerror(error));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
}
