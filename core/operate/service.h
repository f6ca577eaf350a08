/* The three programs that keep running, and the place of each in the data folder. */
#pragma once

#include "core/base/config.h"
#include "core/base/vitals.h"

enum service {
    SERVICE_API,
    SERVICE_PREVIEW,
    SERVICE_WORKER,
    SERVICE_COUNT,
};

const char *service_name(enum service service);

/* The one folder that the service may write. */
const char *service_folder(const void *ctx, const struct config *config, enum service service);

/* Counts this process as one of the service's, and makes `vitals` the service's own. */
void service_join(const struct config *config, enum service service);

/* Copies the service's vitals, and returns how many of its processes are running. */
int64_t service_examine(const void *ctx, const struct config *config, enum service service,
                        struct vitals *copy);
