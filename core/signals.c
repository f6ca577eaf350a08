#include "core/signals.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "sql/store.h"

enum {
    TOPIC_COUNTERS = 4093,
    FILE_SIZE = (TOPIC_COUNTERS + 1) * sizeof(atomic_uint)
};

/* Without the file, wakes stay within this process and other waiters run to their timeouts. */
static atomic_uint *map_counters(const struct config *config)
{
    static atomic_uint unshared[TOPIC_COUNTERS + 1];
    char *path = CONCAT(NULL, config->data_dir, "/signals");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *counters = MAP_FAILED;

    if (fd >= 0 && posix_fallocate(fd, 0, FILE_SIZE) == 0)
        counters = mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (counters == MAP_FAILED)
        problem_log(problem_from_errno(path, "map", path));
    if (fd >= 0)
        close(fd);
    talloc_free(path);
    return counters == MAP_FAILED ? unshared : counters;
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

struct watch signal_watch(const struct config *config, int64_t topic)
{
    return (struct watch){topic, signal_read(config, topic), 0};
}

void signal_raise_on_commit(struct scope *scope, int64_t topic)
{
    store_after_commit(scope, signal_raise, topic);
}
