#include "core/base/clock.h"

#include <time.h>

#include "core/base/text.h"

static int64_t read_microseconds(clockid_t id)
{
    struct timespec now;

    clock_gettime(id, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

int64_t clock_now(void)
{
    return read_microseconds(CLOCK_REALTIME) / 1000;
}

int64_t clock_steady(void)
{
    return clock_steady_microseconds() / 1000;
}

int64_t clock_steady_microseconds(void)
{
    return read_microseconds(CLOCK_MONOTONIC);
}

void clock_sleep(int64_t duration)
{
    nanosleep(&(struct timespec){duration / SECOND_MS, duration % SECOND_MS * 1000000}, NULL);
}

const char *clock_format(const void *ctx, int64_t time)
{
    int64_t milliseconds = (time % SECOND_MS + SECOND_MS) % SECOND_MS;
    time_t seconds = (time - milliseconds) / SECOND_MS;
    struct tm utc = {0};

    gmtime_r(&seconds, &utc);
    return text_format(ctx, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", utc.tm_year + 1900,
                       utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                       (int)milliseconds);
}
