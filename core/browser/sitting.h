/* One preview, open in a browser of its own, as a host like any other. So nothing is shared between
 * projects, and a crash or a hang costs only that preview. */
#pragma once

#include <stdatomic.h>

#include "core/base/config.h"

struct sitting {
    const struct config *config;
    int launcher;
    int64_t project_id;
    const char *project;
    int64_t port;
    atomic_bool dismissed; /* set it, and raise TOPIC_BROWSER, to end the sitting */
    atomic_bool over;
};

/* A thread's main, for a struct sitting. It opens the preview and takes the screenshots that are
 * asked for, until it is dismissed or fails. A failure is stored for the agent to read. */
void *sitting_run(void *argument);
