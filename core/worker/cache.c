/* Makes the cache folder again if someone deletes it. The preview program needs it, and may not. */
#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/operate/install.h"
#include "core/worker/worker.h"

void duty_keep_cache(struct worker *worker)
{
    do {
        void *ctx = must(talloc_new(NULL));
        const char *cache = install_cache_folder(ctx, worker_config(worker));
        const struct problem *problem = disk_make_folder(ctx, cache, SHARED_FOLDER_MODE);

        if (problem)
            problem_log(problem);
        talloc_free(ctx);
    } while (worker_rest(worker, SECOND_MS));
}
