#include "core/errors/times.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

/* A count since the epoch is in the unit that puts it between 1973 and the year 5138. */
static bool from_count(double count, int64_t *time)
{
    double milliseconds = count < 1e11 ? count * 1e3 : count;

    while (milliseconds >= 1e14 && milliseconds < 1e20)
        milliseconds /= 1e3;
    if (!(count >= 1e8 && milliseconds <= (double)LATEST_TIME))
        return false;
    /* A double holds 1700000000.123 as a little less. */
    *time = (int64_t)floor(milliseconds + 0.001);
    return true;
}

/* The readers below take NULL, and return where they stopped, or NULL. */

static const char *read_first_of(const char *at, const char *const *formats, struct tm *parts)
{
    for (; at && *formats; formats++) {
        struct tm tried = *parts;
        const char *end = strptime(at, *formats, &tried);

        if (end) {
            *parts = tried;
            return end;
        }
    }
    return NULL;
}

/* Some forms take the clock too. */
static const char *read_date(const char *at, struct tm *parts)
{
    static const char *const formats[] = {
        "%Y-%m-%d",       "%Y/%m/%d",       "%d.%m.%Y",           "%Y.%m.%d",    "%a, %d %b %Y",
        "%d/%b/%Y",       "%d-%b-%Y",       "%d %b %Y",           "%b %d, %Y,",  "%b %d, %Y",
        "%Y%m%dT%H%M%SZ", "%a %b %d %T %Y", "%a %b %d %T UTC %Y", "%a %b %d %Y", NULL,
    };

    return read_first_of(at, formats, parts);
}

static const char *read_clock(const char *at, struct tm *parts, int64_t *milliseconds)
{
    static const char *const formats[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", NULL};

    if (!at || !*at)
        return at;
    at = strchr("Tt :_", *at) ? read_first_of(at + 1, formats, parts) : NULL;
    if (at && (*at == '.' || *at == ',') && isdigit((unsigned char)at[1]))
        for (int64_t unit = 100; isdigit((unsigned char)*++at); unit /= 10)
            *milliseconds += (*at - '0') * unit;
    return at;
}

static const char *read_zone(const char *at, int64_t *offset)
{
    struct tm zone = {0};

    if (!at)
        return NULL;
    at += strspn(at, " ");
    if (strncasecmp(at, "UTC", 3) == 0 || strncasecmp(at, "GMT", 3) == 0)
        at += 3;
    if (*at == 'Z' || *at == 'z')
        return at + 1;
    if (*at != '+' && *at != '-')
        return at;
    at = strptime(at, "%z", &zone);
    *offset = zone.tm_gmtoff * SECOND_MS;
    /* Go, Java and JavaScript add the zone's name. */
    return at && (*at == ' ' || *at == '[') ? at + strlen(at) : at;
}

static bool is_real_day(struct tm parts)
{
    struct tm noon = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday};

    timegm(&noon);
    return noon.tm_mday == parts.tm_mday;
}

bool time_parse(const char *text, int64_t *time)
{
    struct tm parts = {0};
    int64_t milliseconds = 0;
    int64_t offset = 0;
    char *end;

    text += strspn(text, " ");

    double count = strtod(text, &end);

    if (!*end && !strpbrk(text, "xX"))
        return from_count(count, time);

    const char *at = read_zone(read_clock(read_date(text, &parts), &parts, &milliseconds), &offset);

    if (!at || at[strspn(at, " ")] || !is_real_day(parts))
        return false;
    milliseconds += timegm(&parts) * SECOND_MS - offset;
    if (milliseconds < 0 || milliseconds > LATEST_TIME)
        return false;
    *time = milliseconds;
    return true;
}

bool time_from_json(const struct json *value, int64_t *time)
{
    if (value->type == JSON_STRING)
        return time_parse(value->string.data, time);
    if (value->type == JSON_INTEGER)
        return from_count((double)value->integer, time);
    return value->type == JSON_REAL && from_count(value->real, time);
}

const struct problem *time_read(const void *ctx, const char *name, const char *text, int64_t *time)
{
    if (!text || time_parse(text, time))
        return NULL;
    return problem_new(ctx, PROBLEM_INVALID, "invalid_time",
                       "\"%s\" must be a time such as 2026-03-01T14:05:00Z, not \"%s\".", name,
                       text_excerpt(ctx, text));
}
