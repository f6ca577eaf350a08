/* The table of settings, and how each type is written. */
#pragma once

#include "core/base/config.h"

typedef const struct problem *setting_reader(struct config *config, const char *text, void *value);

struct setting {
    const char *name;
    const char *fallback;
    const char *meaning;
    setting_reader *read;
    size_t offset;
};

extern const struct setting settings[];
extern const size_t setting_count;
