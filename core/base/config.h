/* The settings of an install. Each is declared once, in settings/. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/network.h"
#include "core/base/origin.h"
#include "core/base/problem.h"
#include "core/base/text.h"

#define USUAL_BROWSER "/usr/lib/chromium/chromium"

#define SETTING_TEXT const char *
#define SETTING_PATH const char * /* absolute, or empty */
#define SETTING_TEXTS struct texts
#define SETTING_BOOLEAN bool
#define SETTING_COUNT int64_t    /* 1 or more */
#define SETTING_SIZE int64_t     /* in bytes */
#define SETTING_DURATION int64_t /* in milliseconds */
#define SETTING_ORIGIN struct origin
#define SETTING_ORIGINS struct origins
#define SETTING_NETWORKS struct networks

struct config {
    const char *path;
    const char *framers; /* the app and trusted origins, with spaces between */
#define SETTING(type, member, name, fallback, meaning) SETTING_##type member;
#include "core/base/settings/all.def"
#undef SETTING
};

/* $SAFEROOM_CONFIG, or the installed path. */
const char *config_default_path(void);

/* Reads the file, and refuses settings that are unknown, malformed or unsafe. */
MUST_USE const struct problem *config_load(const void *ctx, const char *path,
                                           const struct config **config);

/* The config that NAME=VALUE `assignments` make, as if read from `path`, and the text of that file:
 * every setting with its meaning, commented out where it has its default. Later assignments win. */
MUST_USE const struct problem *config_compose(const void *ctx, const char *path,
                                              struct texts assignments,
                                              const struct config **config, struct bytes *text);

/* The largest request body that any route takes. */
int64_t config_largest_body(const struct config *config);
