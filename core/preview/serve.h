/* Putting a folder on a port. */
#pragma once

#include "core/preview/revs.h"

struct serve_order {
    const char *project;
    int64_t port;
    const char *dir;   /* NULL for the project's root */
    const char *entry; /* NULL for index.html, or the folder's only page */
    struct texts include;
};

/* Publishes a new rev at once. On a problem, whatever the port showed stays up. */
MUST_USE const struct problem *serve_folder(struct scope *scope, const struct serve_order *order);
