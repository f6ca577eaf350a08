/* The model that a worker calls. */
#pragma once

#include "core/diagnosis/protocol.h"

#define MODEL_KEY_VARIABLE "SAFEROOM_MODEL_KEY"

struct model {
    const struct protocol *protocol;
    const char *url; /* of the call itself */
    bool is_local;   /* on loopback, where no proxy could reach it */
    const char *key; /* NULL if it needs none */
};

/* Checks the model.* settings and reads the key. `model` is set to NULL if none is configured. */
MUST_USE const struct problem *model_load(const void *ctx, const struct config *config,
                                          const struct model **model);
