#include "core/preview/grants.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/grant_files.h"
#include "core/spool.h"
#include "sql/store.h"

enum {
    /* conf/saferoom-grants.lua ignores any other. */
    FORMAT = 1,
    /* Also how long the headers of earlier settings can still be sent. */
    LIFE_MS = 30000,
    /* The web server reads a clock that is only as fine as the kernel's tick. */
    COARSE_CLOCK_MS = 50,
    /* A page's grant pays for itself if this many files, or more, load with it. */
    LEAST_FILES = 3,
    LEAST_ASSETS = 8,
    /* Requests that no grant can answer must not have one made again and again. */
    AGAIN_FOR_ASSETS_MS = 1000,
    AGAIN_FOR_PAGE_MS = LIFE_MS / 2,
    REMEMBERED_LINKS = 251,
};

/* Only a hint: to lose it makes a grant come sooner or later. */
static struct demand {
    int64_t link_id;
    int64_t assets;
    int64_t granted_at;
} demands[REMEMBERED_LINKS];

static bool count_demand(struct demand *demand, const struct visit *visit, bool is_page)
{
    int64_t now = clock_steady();

    if (demand->link_id != visit->claims.link_id)
        *demand = (struct demand){visit->claims.link_id, 0, now - LIFE_MS};

    bool pays = is_page ? visit->rev.files >= LEAST_FILES : ++demand->assets >= LEAST_ASSETS;

    if (!pays || now - demand->granted_at < (is_page ? AGAIN_FOR_PAGE_MS : AGAIN_FOR_ASSETS_MS))
        return false;
    *demand = (struct demand){visit->claims.link_id, 0, now};
    return true;
}

bool grant_is_due(const struct scope *scope, const struct visit *visit, bool is_page)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    /* run_js's revs are used once, and reach files that they do not list. */
    if (!scope->config->grants || visit->rev.port == SNIPPET_PORT)
        return false;
    pthread_mutex_lock(&lock);

    bool due = count_demand(&demands[visit->claims.link_id % REMEMBERED_LINKS], visit, is_page);

    pthread_mutex_unlock(&lock);
    return due;
}

static const struct problem *save_if_live(struct scope *scope, const struct visit *visit,
                                          struct bytes terms)
{
    const struct claims *claims = &visit->claims;
    struct buffer grant = {.ctx = scope};
    int64_t expires_at = 0;

    store_drop_moment(scope);
    store_get(scope, Q_grant_link_expiry, IN(claims->link_id, claims->project_id, claims->deadline),
              OUT(&expires_at));
    TRY(scope->store_failure);

    int64_t from = (scope->now - COARSE_CLOCK_MS) / SECOND_MS;
    int64_t till = clock_sooner(scope->now + LIFE_MS, expires_at - COARSE_CLOCK_MS) / SECOND_MS;

    if (till * SECOND_MS <= scope->now)
        return NULL;
    buffer_add_format(&grant, "%d %s %" PRId64 " %" PRId64 " %s\n", FORMAT, spool_boot(), from,
                      till, visit->token);
    buffer_add(&grant, terms.data, terms.length);

    const char *path = grant_path(scope, scope->config->data_dir, visit->token);

    /* The cause would name the file, which is a working link. */
    if (spool_write(scope, path, buffer_bytes(&grant)))
        return problem_from_errno(scope, "write a grant in", spool_folder(scope, scope->config));
    return NULL;
}

const struct problem *grant_save(struct scope *scope, const struct visit *visit, struct bytes terms)
{
    int lock = grant_lock_for_making(scope, scope->config->data_dir);

    if (lock < 0)
        return NULL;

    const struct problem *problem = save_if_live(scope, visit, terms);

    close(lock);
    return problem;
}
