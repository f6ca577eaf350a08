#include "core/paths.h"

#include <stdlib.h>
#include <string.h>
#include <uninorm.h>

#include "core/base/memory.h"
#include "core/base/text.h"

static const char *fault_of_name(const char *name, size_t length)
{
    if (length == 0)
        return "has an empty part. Remove the leading, trailing or doubled slash";
    if (length <= 2 && strspn(name, ".") >= length)
        return "has a \".\" or \"..\" part. Name the file from the project's root";
    if (length > PATH_MAX_NAME_LENGTH)
        return "has a part of more than 255 bytes. Shorten it";
    return NULL;
}

static const char *fault_of_path(const char *path)
{
    if (!*path)
        return "is empty. Name a file";
    if (strlen(path) > PATH_MAX_LENGTH)
        return "is longer than 1,024 bytes. Shorten it";
    if (!utf8_is_valid(bytes_of(path)))
        return "is not UTF-8. Encode it as UTF-8";
    if (text_has_control(path))
        return "holds a control character. Remove it";
    if (strchr(path, '\\'))
        return "holds a backslash. Separate folders with /";
    for (const char *name = path;; name++) {
        size_t length = strcspn(name, "/");
        const char *fault = fault_of_name(name, length);

        name += length;
        if (fault || !*name)
            return fault;
    }
}

static const char *normalize(const void *ctx, const char *text)
{
    size_t length;
    uint8_t *normal =
        must(u8_normalize(UNINORM_NFC, (const uint8_t *)text, strlen(text), NULL, &length));
    const char *copy = text_copy(ctx, (const char *)normal, length);

    free(normal);
    return copy;
}

const struct problem *path_clean(const void *ctx, const char *text, const char **path)
{
    const char *relative = text_starts_with(text, "./") ? text + 2 : text;
    const char *fault = fault_of_path(relative);

    if (!fault) {
        *path = normalize(ctx, relative);
        fault = text_equal(*path, relative) ? NULL : fault_of_path(*path);
    }
    if (fault)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_path", "The path \"%s\" %s.",
                           text_excerpt(ctx, text), fault);
    return NULL;
}

const struct problem *path_clean_folder(const void *ctx, const char *text, const char **prefix)
{
    const char *folder = text ? text_copy(ctx, text, strlen(text) - text_ends_with(text, "/")) : "";

    *prefix = "";
    if (!*folder || text_equal(folder, "."))
        return NULL;
    TRY(path_clean(ctx, folder, &folder));
    *prefix = CONCAT(ctx, folder, "/");
    return NULL;
}

const char *path_prefix_end(const void *ctx, const char *prefix)
{
    return CONCAT(ctx, prefix, "\xFF");
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}
