#include "core/base/vitals.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/mapping.h"
#include "core/base/seats.h"

enum {
    MOST_PROCESSES = 1024
};

const int64_t vitals_bounds[] = {100, 250, 1000, 2500, 10000, 25000, 100000, 250000, 1000000};

static struct vitals unshared;
struct vitals *vitals = &unshared;

void vitals_start(const char *path)
{
    vitals = mapping_share(path, sizeof(*vitals));
    vitals->user = geteuid();
    seat_take_any(seats_open(path), 0, MOST_PROCESSES);
}

void vitals_count_reply(int status, int64_t microseconds)
{
    size_t bucket = 0;

    while (bucket < VITALS_DURATIONS - 1 && microseconds > vitals_bounds[bucket])
        bucket++;
    vitals->replies[status]++;
    vitals->durations[bucket]++;
    vitals->microseconds += microseconds;
}

/* Read, not mapped: a less trusted program owns one of these files, and could cut it short. */
int64_t vitals_read(const char *path, struct vitals *copy)
{
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    memset(copy, 0, sizeof(*copy));
    if (fd < 0)
        return 0;

    int64_t processes = read(fd, copy, sizeof(*copy)) > 0 ? seats_taken(fd, 0, MOST_PROCESSES) : 0;

    close(fd);
    return processes;
}
