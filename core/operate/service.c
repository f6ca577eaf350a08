#include "core/operate/service.h"

#include "core/base/memory.h"
#include "core/operate/install.h"

const char *service_name(enum service service)
{
    return (const char *[]){"api", "preview", "worker"}[service];
}

const char *service_folder(const void *ctx, const struct config *config, enum service service)
{
    return service == SERVICE_PREVIEW ? install_cache_folder(ctx, config) : config->data_dir;
}

static const char *vitals_path(const void *ctx, const struct config *config, enum service service)
{
    return CONCAT(ctx, service_folder(ctx, config, service), "/", service_name(service), ".vitals");
}

void service_join(const struct config *config, enum service service)
{
    void *ctx = must(talloc_new(NULL));

    vitals_start(vitals_path(ctx, config, service));
    talloc_free(ctx);
}

int64_t service_examine(const void *ctx, const struct config *config, enum service service,
                        struct vitals *copy)
{
    return vitals_read(vitals_path(ctx, config, service), copy);
}
