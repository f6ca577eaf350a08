/* What `backup` and `restore` share for files that must outlast a power cut. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Syncs a file, or the names in a folder. Sets errno if it fails. */
bool durable_sync(const char *path);

/* "PREFIX-20270131T090000.000Z.db", which sorts by time. */
const char *durable_name(const void *ctx, const char *prefix, int64_t time);
