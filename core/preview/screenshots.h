/* Screenshots of a port: the agent posts an order, the worker's browser takes it, and the agent
 * collects it. */
#pragma once

#include "core/signals.h"

enum {
    USUAL_SCREEN_WIDTH = 1280,
    USUAL_SCREEN_HEIGHT = 800
};

struct screenshot_order {
    const char *project;
    int64_t port;
    int64_t width;
    int64_t height;
};

struct screenshot {
    int64_t rev;
    struct bytes png;
};

/* It will show the latest write, or something later. */
MUST_USE const struct problem *screenshot_post(struct scope *scope,
                                               const struct screenshot_order *order, int64_t *id);

/* Gives the picture, once, or no data and what to wait for. With `last_call` it never asks to wait.
 */
MUST_USE const struct problem *screenshot_collect(struct scope *scope, const char *project,
                                                  int64_t id, bool last_call,
                                                  struct screenshot *screenshot,
                                                  struct watch *watch);
