/* A folder, and a whole install in one, that go with the test's context. */
#pragma once

#include <stdlib.h>

#include "core/base/disk.h"
#include "core/operate/install.h"
#include "tests/unit/harness.h"

static inline int remove_folder(char *folder) /* NOLINT(readability-non-const-parameter) */
{
    disk_remove_tree(folder);
    return 0;
}

static inline const char *new_folder(const void *ctx)
{
    char *folder = CONCAT(ctx, "/tmp/saferoom-unit-XXXXXX");

    assert_non_null(mkdtemp(folder));
    talloc_set_destructor(folder, remove_folder);
    return folder;
}

/* Safe origins, and one NAME=VALUE more. */
static inline const struct problem *compose(const void *ctx, const char *assignment,
                                            const struct config **config, struct bytes *text)
{
    const char *all[] = {"app_origin=https://app.example.com", "data_dir=.",
                         "preview_origin=https://example-preview.net", assignment};

    return config_compose(ctx, CONCAT(ctx, new_folder(ctx), "/saferoom.conf"),
                          (struct texts){all, COUNT(all)}, config, text);
}

static inline struct scope *new_install(const void *ctx, const char *assignment)
{
    const struct config *config = NULL;

    assert_succeeds(compose(ctx, assignment, &config, &(struct bytes){0}));

    struct scope *scope = scope_new(ctx, config, NULL);

    assert_succeeds(install_prepare(scope));
    return scope;
}
