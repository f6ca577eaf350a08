#include "fcgi/stores.h"

#include <pthread.h>

#include "core/base/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct store **free_stores; /* the last used is last */
static size_t free_count;
static size_t unneeded; /* the least that free_count has been since the last trim */

static struct store *take_last(void)
{
    pthread_mutex_lock(&lock);

    struct store *store = free_count ? free_stores[--free_count] : NULL;

    if (free_count < unneeded)
        unneeded = free_count;
    pthread_mutex_unlock(&lock);
    return store;
}

const struct problem *stores_lend(struct scope *scope, enum store_access access)
{
    struct store *store = take_last();

    if (!store) {
        TRY(store_open(scope, scope->config->data_dir, access, &store));
        talloc_steal(NULL, store);
    }
    scope->store = store;
    return NULL;
}

void stores_take_back(struct store *store)
{
    pthread_mutex_lock(&lock);
    APPEND(NULL, free_stores, free_count, store);
    pthread_mutex_unlock(&lock);
}

bool stores_trim(void)
{
    void *closing = must(talloc_new(NULL));

    pthread_mutex_lock(&lock);

    bool used = unneeded < free_count;
    size_t spare = used || !unneeded ? unneeded : unneeded - 1;

    for (size_t i = 0; i < free_count; i++) {
        if (i < spare) {
            talloc_steal(closing, free_stores[i]);
        } else {
            store_release_memory(free_stores[i]);
            free_stores[i - spare] = free_stores[i];
        }
    }
    unneeded = free_count -= spare;
    pthread_mutex_unlock(&lock);
    /* Outside the lock, since closing one waits for any writer. */
    talloc_free(closing);
    return used || spare;
}
