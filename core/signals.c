#include "core/signals.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/mapping.h"
#include "core/base/memory.h"
#include "sql/store.h"

enum {
    TOPIC_COUNTERS = 4093,
    FILE_SIZE = (TOPIC_COUNTERS + 1) * sizeof(atomic_uint)
};

static atomic_uint *map_counters(const struct config *config)
{
    char *path = CONCAT(NULL, config->data_dir, "/signals");
    atomic_uint *counters = mapping_share(path, FILE_SIZE);

    talloc_free(path);
    return counters;
}

static atomic_uint *counter_of(const struct config *config, int64_t topic)
{
    static pthread_mutex_t mapping = PTHREAD_MUTEX_INITIALIZER;
    static atomic_uint *_Atomic counters;

    if (!counters) {
        pthread_mutex_lock(&mapping);
        if (!counters)
            counters = map_counters(config);
        pthread_mutex_unlock(&mapping);
    }
    return &counters[topic == SIGNAL_ANY ? TOPIC_COUNTERS : (uint64_t)topic % TOPIC_COUNTERS];
}

static void advance(atomic_uint *counter)
{
    atomic_fetch_add(counter, 1);
    syscall(SYS_futex, counter, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void signal_raise(const struct config *config, int64_t topic)
{
    if (topic != SIGNAL_ANY)
        advance(counter_of(config, topic));
    advance(counter_of(config, SIGNAL_ANY));
}

uint32_t signal_read(const struct config *config, int64_t topic)
{
    return atomic_load(counter_of(config, topic));
}

void signal_wait(const struct config *config, int64_t topic, uint32_t seen, int64_t timeout)
{
    if (timeout > 0)
        syscall(SYS_futex, counter_of(config, topic), FUTEX_WAIT, seen,
                &(struct timespec){timeout / SECOND_MS, timeout % SECOND_MS * 1000000}, NULL, 0);
}

struct watch signal_watch(struct scope *scope, int64_t topic)
{
    struct watch watch = {topic, signal_read(scope->config, topic), 0};

    /* What is read from here on must be no older than the counter. */
    store_renew_moment(scope);
    return watch;
}

void signal_raise_on_commit(struct scope *scope, int64_t topic)
{
    store_after_commit(scope, signal_raise, topic);
}
