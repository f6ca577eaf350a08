#include "core/operate/pool.h"

#include <sys/stat.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/seats.h"
#include "core/operate/install.h"

/* The seats of the file: the gate, then one for each process. */
enum {
    GATE = 0,
    FIRST_SEAT = 1,
    SEATS = 1024,
    GATE_POLL_MS = 10
};

int pool_open(const struct config *config, const char *program)
{
    void *ctx = must(talloc_new(NULL));
    int pool = seats_open(CONCAT(ctx, install_cache_folder(ctx, config), "/", program, ".pool"));

    /* The worker and the preview program share it, whichever of their users has made it. */
    fchmod(pool, 0660);
    talloc_free(ctx);
    return pool;
}

void pool_join(int pool)
{
    seat_take_any(pool, FIRST_SEAT, SEATS);
}

int64_t pool_size(int pool)
{
    return seats_taken(pool, FIRST_SEAT, SEATS);
}

bool pool_is_warm(const struct config *config, int pool)
{
    return pool_size(pool) * 4 >= config->server_processes * 3;
}

bool pool_gate_is_closed(int pool)
{
    return seats_taken(pool, GATE, 1) > 0;
}

bool pool_close_gate(int pool)
{
    return seat_take(pool, GATE);
}

void pool_open_gate(int pool)
{
    seat_leave(pool, GATE);
}

void pool_wait_at_gate(int pool)
{
    int64_t give_up_at = clock_steady() + POOL_GATE_LONGEST_MS;

    while (pool_gate_is_closed(pool) && clock_steady() < give_up_at)
        clock_sleep(GATE_POLL_MS);
}
