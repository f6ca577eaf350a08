/* Reads times as people and loggers write them, into milliseconds since the Unix epoch. */
#pragma once

#include "core/base/json.h"

/* The last millisecond that an error's id can hold, in the year 2248. */
#define LATEST_TIME ((INT64_C(1) << 43) - 1)

/* RFC 3339 and its near spellings (a space for the T, a comma before the fraction, slashes in the
 * date, an offset with no colon, no seconds, a date alone), 31.01.2026, the dates of mail, HTTP,
 * ctime() and access logs, and a count since the epoch in seconds, milliseconds, microseconds or
 * nanoseconds. A time with no zone is in UTC. Refuses times before 1970 or after LATEST_TIME. */
bool time_parse(const char *text, int64_t *time);

/* The same, from a string or a number. */
bool time_from_json(const struct json *value, int64_t *time);

/* time_parse() for the field `name`. If `text` is NULL, it leaves `time` alone. */
MUST_USE const struct problem *time_read(const void *ctx, const char *name, const char *text,
                                         int64_t *time);
