/* One preview, open in a browser of its own, as a host like any other. So nothing is shared between
 * projects, and a crash or a hang costs only that preview. */
#pragma once

#include <stdatomic.h>

#include "core/base/config.h"

/* Raise TOPIC_BROWSER after setting `assigned` or `dismissed`. */
struct sitting {
    const struct config *config;
    int launcher;
    bool began_as_spare;
    int64_t project_id;
    const char *project;
    int64_t port;
    atomic_bool assigned; /* the three above are set. Until then, the browser is a spare */
    atomic_bool dismissed;
    atomic_bool opened; /* the browser has been given its preview */
    atomic_bool over;
};

/* A thread's main, for a struct sitting. It starts a browser, opens the preview once it is assigned
 * one, and takes the screenshots that are asked for, until it is dismissed or fails. A failure is
 * stored for the agent to read. Not so for a spare that never opened: its cause may have passed,
 * and a new browser is tried. */
void *sitting_run(void *argument);
