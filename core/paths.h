/* The names of files in a project. */
#pragma once

#include "core/base/problem.h"

enum {
    PATH_MAX_LENGTH = 1024,
    PATH_MAX_NAME_LENGTH = 255
};

/* Checks a relative path and gives its stored form, NFC, so that a name typed on one system finds
 * the file that was saved on another. A leading "./" is dropped. */
MUST_USE const struct problem *path_clean(const void *ctx, const char *text, const char **path);

/* Gives what the paths in a folder start with: "" for the root (NULL, "", "." or "/"), else the
 * clean path and a slash. */
MUST_USE const struct problem *path_clean_folder(const void *ctx, const char *text,
                                                 const char **prefix);

/* A string that sorts after every path with this prefix, and before every later one. */
const char *path_prefix_end(const void *ctx, const char *prefix);

const char *path_base_name(const char *path);
