#include "core/preview/rev_limits.h"

#include <inttypes.h>
#include <string.h>

static bool is_source_map(const char *path)
{
    return text_ends_with(path, "js.map") || text_ends_with(path, ".css.map");
}

void rev_count(struct rev *rev, const struct file *file, int sign)
{
    if (!is_source_map(file->path)) {
        rev->files += sign;
        rev->bytes += sign * file->content.size;
    }
}

bool rev_fits(const struct config *config, const struct rev *rev, const struct file *file)
{
    return rev->files <= config->port_files && rev->bytes <= config->port_size &&
           (!file || is_source_map(file->path) || file->content.size <= config->port_file_size);
}

/* Says which top-level folder holds the most files. `files` are sorted by path. */
static const char *fullest_folder(const void *ctx, struct files files)
{
    const char *remark = "";
    size_t most = 1;

    for (size_t first = 0, count = 1; first < files.count; first += count) {
        const char *path = files.items[first].path;
        size_t length = strcspn(path, "/") + 1;

        count = 1;
        while (first + count < files.count &&
               strncmp(files.items[first + count].path, path, length) == 0)
            count++;
        if (count > most) {
            most = count;
            remark = text_format(ctx, " (%zu are in %.*s)", count, (int)length, path);
        }
    }
    return remark;
}

const struct problem *rev_weigh(struct scope *scope, struct rev *rev)
{
    const struct config *config = scope->config;
    struct files files = rev_files(scope, rev);
    struct file largest = {.path = ""};

    rev->files = rev->bytes = 0;
    for (size_t i = 0; i < files.count; i++) {
        rev_count(rev, &files.items[i], 1);
        if (!is_source_map(files.items[i].path) &&
            files.items[i].content.size > largest.content.size)
            largest = files.items[i];
    }
    if (rev_fits(config, rev, &largest))
        return NULL;

    const char *size = text_of_size(scope, largest.content.size);

    if (largest.content.size > config->port_file_size)
        return problem_new(scope, PROBLEM_TOO_LARGE, "port_file_too_large",
                           "%s%s is %s, and a preview takes files of up to %s. Shrink or split it, "
                           "move it out of the served folder, or raise limits.port_file_size.",
                           rev->prefix, largest.path, size,
                           text_of_size(scope, config->port_file_size));
    if (rev->files > config->port_files)
        return problem_new(scope, PROBLEM_TOO_LARGE, "port_too_many_files",
                           "The folder has %" PRId64 " files%s, and a preview takes %" PRId64
                           ". Serve a smaller folder, bundle the app, or raise limits.port_files.",
                           rev->files, fullest_folder(scope, files), config->port_files);
    return problem_new(scope, PROBLEM_TOO_LARGE, "port_too_large",
                       "The folder holds %s (the largest file is %s%s, at %s), and a preview takes "
                       "%s. Serve a smaller folder, shrink its files, or raise limits.port_size.",
                       text_of_size(scope, rev->bytes), rev->prefix, largest.path, size,
                       text_of_size(scope, config->port_size));
}
