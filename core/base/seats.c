#include "core/base/seats.h"

#include <fcntl.h>

static bool set_lock(int seats, int64_t seat, short type)
{
    return fcntl(seats, F_OFD_SETLK,
                 &(struct flock){.l_type = type, .l_start = seat, .l_len = 1}) == 0;
}

static bool any_taken(int seats, int64_t first, int64_t count)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = first, .l_len = count};

    return fcntl(seats, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

int seats_open(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660);
}

bool seat_take(int seats, int64_t seat)
{
    return set_lock(seats, seat, F_WRLCK);
}

void seat_leave(int seats, int64_t seat)
{
    set_lock(seats, seat, F_UNLCK);
}

int64_t seat_take_any(int seats, int64_t first, int64_t count)
{
    for (int64_t seat = first; seat < first + count; seat++)
        if (seat_take(seats, seat))
            return seat;
    return -1;
}

int64_t seats_taken(int seats, int64_t first, int64_t count)
{
    int64_t end = first + count;
    int64_t taken = 0;

    for (int64_t seat = first; seat < end && any_taken(seats, seat, end - seat); seat++)
        taken += any_taken(seats, seat, 1);
    return taken;
}
