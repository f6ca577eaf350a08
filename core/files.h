/* Reading a project's files and their versions. Paths are in their clean form (core/paths.h). */
#pragma once

#include "core/contents.h"
#include "core/projects.h"

struct file {
    int64_t version_id;
    const char *path;
    int64_t version;
    int64_t written_at;
    struct content content;
};

struct files {
    struct file *items;
    size_t count;
};

/* The columns of every query that gives files. */
#define FILE_COLUMNS(f)                                                                            \
    OUT(&(f)->version_id, &(f)->path, &(f)->version, &(f)->written_at, &(f)->content.id,           \
        &(f)->content.project_id, &(f)->content.sha256, &(f)->content.size, &(f)->content.is_utf8, \
        &(f)->content.holds_key)

bool file_find(struct scope *scope, int64_t project_id, const char *path, struct file *file);

/* `version` is 0 for the current one. */
MUST_USE const struct problem *file_get(struct scope *scope, const struct project *project,
                                        const char *path, int64_t version, struct file *file);

/* The current files whose paths start with `prefix`, in byte order. A NULL page gives them all. */
struct files file_list(struct scope *scope, int64_t project_id, const char *prefix,
                       struct page *page);

/* The versions that are kept of one file, newest first. */
MUST_USE const struct problem *file_list_versions(struct scope *scope,
                                                  const struct project *project, const char *path,
                                                  struct page *page, struct files *versions);

/* Reads all the rows of a query that gives files. */
struct rows;
struct files files_of_rows(struct scope *scope, struct rows *rows);

struct json *file_to_json(const void *ctx, const struct file *file);
struct json *files_to_json(const void *ctx, struct files files);
