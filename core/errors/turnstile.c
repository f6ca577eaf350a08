#include "core/errors/turnstile.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "sql/store.h"

const struct problem *turnstile_run(struct scope *scope, turn_work *work, void *state)
{
    const char *path = CONCAT(scope, scope->config->data_dir, "/errors.lock");
    int lock = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

    if (lock < 0)
        return problem_from_errno(scope, "open", path);
    while (flock(lock, LOCK_EX) != 0 && errno == EINTR)
        continue;

    const struct problem *problem = store_begin(scope);

    if (!problem)
        problem = store_end(scope, work(scope, state));
    store_give_way(scope);
    close(lock);
    return problem;
}
