/* The two sides of keeping a mod_fcgid pool warm.
 *
 * mod_fcgid starts a process only for a request that found all others busy, and makes that request
 * sleep a second first. So the worker takes that second instead of a user: it closes a gate, and
 * sends requests that wait at the gate until the pool is full. Both the census and the gate are
 * file locks, which end with their process. */
#pragma once

#include "core/base/config.h"

/* On both hosts. It needs no key: while the gate is open it does nothing. */
#define POOL_WARM_PATH "/.saferoom/warm"

enum {
    POOL_GATE_LONGEST_MS = 6000
};

/* `program` is "api" or "preview". Returns a descriptor for the calls below, or -1. */
int pool_open(const struct config *config, const char *program);

/* Counts this process as one of the pool, for as long as `pool` stays open. */
void pool_join(int pool);
int64_t pool_size(int pool);

/* Filling makes users wait too, so a pool that has lost a few processes still counts as warm. */
bool pool_is_warm(const struct config *config, int pool);

/* False if another worker has closed it. */
bool pool_close_gate(int pool);
void pool_open_gate(int pool);
bool pool_gate_is_closed(int pool);
void pool_wait_at_gate(int pool);
