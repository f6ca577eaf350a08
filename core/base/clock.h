/* Time, in milliseconds. */
#pragma once

#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* Since the Unix epoch. For what is stored or shown. */
int64_t clock_now(void);

/* Since an arbitrary point, and never stepped. For waits and durations. */
int64_t clock_steady(void);
int64_t clock_steady_microseconds(void);

void clock_sleep(int64_t duration);

/* RFC 3339, in UTC, with milliseconds. */
const char *clock_format(const void *ctx, int64_t time);

/* Of two times, or two durations. */
static inline int64_t clock_sooner(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t clock_later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}
