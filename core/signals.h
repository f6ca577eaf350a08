/* Wakes waiters in other processes when something that they wait for may have changed.
 *
 * A topic is any number, such as a project's id. Topics share a few counters in a mapped file, so a
 * wake is only a hint: read the counter, then the store, and wait only if the store had nothing. */
#pragma once

#include "core/base/scope.h"

/* Its counter moves whenever any topic is raised. */
#define SIGNAL_ANY INT64_C(-1)

/* A topic's counter as it was, and when to stop waiting for it to move, as a clock_now(). */
struct watch {
    int64_t topic;
    uint32_t seen;
    int64_t until;
};

struct watch signal_watch(struct scope *scope, int64_t topic);

/* Raises the topic once the scope's transaction has committed. */
void signal_raise_on_commit(struct scope *scope, int64_t topic);

/* Call it after the commit. */
void signal_raise(const struct config *config, int64_t topic);
uint32_t signal_read(const struct config *config, int64_t topic);

/* Returns once the counter is not `seen`, after `timeout` milliseconds, or sooner. */
void signal_wait(const struct config *config, int64_t topic, uint32_t seen, int64_t timeout);
