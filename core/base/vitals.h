/* What the processes of one program tell about themselves, through a file that they all map. The
 * counts outlast the processes, and are of no value to a backup. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    VITALS_STATUSES = 600,
    VITALS_DURATIONS = 10
};

/* The upper bounds of `durations`, in microseconds. The last has none. */
extern const int64_t vitals_bounds[VITALS_DURATIONS - 1];

/* Add members only at the end: an upgrade finds the old file. */
struct vitals {
    /* Of the process that started last. */
    _Atomic int64_t user;
    _Atomic int64_t landlock; /* the version of Landlock that confines it, or 0 */
    _Atomic int64_t reads_model_key;

    _Atomic int64_t swept_at; /* the worker's */
    _Atomic int64_t failures;
    _Atomic int64_t warning_second;
    _Atomic int64_t warnings;
    _Atomic int64_t replies[VITALS_STATUSES];
    _Atomic int64_t durations[VITALS_DURATIONS];
    _Atomic int64_t microseconds;
};

/* This process's program's. Until vitals_start(), they are the process's alone. */
extern struct vitals *vitals;

/* Counts this process as running until it ends. Call it once, before any thread starts. */
void vitals_start(const char *path);

void vitals_count_reply(int status, int64_t microseconds);

/* Copies a program's vitals, and returns how many of its processes are running. */
int64_t vitals_read(const char *path, struct vitals *copy);
