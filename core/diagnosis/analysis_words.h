/* Phrases for what the evidence holds. A sentence that continues another starts with a space. */
#pragma once

#include "core/diagnosis/analysis.h"

const char *describe_time(const void *ctx, int64_t time);
const char *describe_span(const void *ctx, int64_t length);

/* "The message" (source), for an error, or for a group's row by its example. */
const char *describe_line(const void *ctx, const struct json *row);

/* What follows the group's name in a sentence. */
const char *describe_trend(const void *ctx, const struct json *row, int64_t began_at);

const char *describe_course(const void *ctx, const struct survey *survey, int64_t now);
const char *describe_window(const void *ctx, const struct survey *survey);
const char *describe_peak(const void *ctx, const struct json *timeline);

/* The innermost frame of the program's own code. Python puts that last, and others first. */
const char *describe_frame(const void *ctx, const char *stack);
