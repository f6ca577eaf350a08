#include "core/pool.h"

#include <fcntl.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

/* The locked bytes of the file: the gate, then a seat for each process. */
enum {
    GATE = 0,
    FIRST_SEAT = 1,
    SEATS = 1024,
    GATE_POLL_MS = 10
};

static bool set_lock(int pool, off_t byte, short type)
{
    return fcntl(pool, F_OFD_SETLK, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) ==
           0;
}

static bool any_locked(int pool, off_t first, off_t count)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = first, .l_len = count};

    return fcntl(pool, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

int pool_open(const struct config *config, const char *program)
{
    char *path = CONCAT(NULL, config->data_dir, "/", program, ".pool");
    int pool = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    talloc_free(path);
    return pool;
}

void pool_join(int pool)
{
    for (off_t seat = FIRST_SEAT; seat < SEATS && !set_lock(pool, seat, F_WRLCK); seat++)
        continue;
}

int64_t pool_size(int pool)
{
    int64_t size = 0;

    for (off_t seat = FIRST_SEAT; seat < SEATS && any_locked(pool, seat, SEATS - seat); seat++)
        size += any_locked(pool, seat, 1);
    return size;
}

bool pool_is_warm(const struct config *config, int pool)
{
    return pool_size(pool) * 4 >= config->server_processes * 3;
}

bool pool_gate_is_closed(int pool)
{
    return any_locked(pool, GATE, 1);
}

bool pool_close_gate(int pool)
{
    return set_lock(pool, GATE, F_WRLCK);
}

void pool_open_gate(int pool)
{
    set_lock(pool, GATE, F_UNLCK);
}

void pool_wait_at_gate(int pool)
{
    int64_t give_up_at = clock_steady() + POOL_GATE_LONGEST_MS;

    while (pool_gate_is_closed(pool) && clock_steady() < give_up_at)
        clock_sleep(GATE_POLL_MS);
}
