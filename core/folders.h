/* A project's files as a tree, one level at a time. Folders exist only as parts of paths. */
#pragma once

#include "core/projects.h"

struct folder_order {
    const char *project;
    const char *dir; /* as the caller wrote it */
    /* If given, the files at any depth with this in their path, in any ASCII letter case. */
    const char *search;
};

/* Gives the subfolders, then the files, each by name. */
MUST_USE const struct problem *folder_list(struct scope *scope, const struct folder_order *order,
                                           struct page *page, struct json **entries);
