#include "core/operate/durable.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/text.h"

bool durable_sync(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = fd >= 0 && fsync(fd) == 0;

    if (fd >= 0)
        close(fd);
    return synced;
}

const char *durable_name(const void *ctx, const char *prefix, int64_t time)
{
    char stamp[sizeof("20270131T090000")] = "";
    struct tm utc = {0};

    gmtime_r(&(time_t){time / SECOND_MS}, &utc);
    strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%S", &utc);
    return text_format(ctx, "%s-%s.%03dZ.db", prefix, stamp, (int)(time % SECOND_MS));
}
