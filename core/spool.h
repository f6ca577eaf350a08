/* The spool: a folder of ready-to-send copies of content, which the web server can send by itself.
 * It is only a cache. Any of it may be deleted, and is made again from the store. */
#pragma once

#include "core/compress.h"
#include "core/contents.h"

enum {
    /* A copy whose mtime is this near is safe from the sweep while the web server opens it. */
    SPOOL_FRESH_SECONDS = 45,
    /* For spool_fetch(): no copy is small. */
    SPOOL_BY_NAME = -1,
};

/* Everything that decides the bytes of a copy. */
struct rendition {
    const struct content *content;
    /* Turns the content into what is sent, or is NULL to send it as it was written. */
    struct bytes (*prepare)(struct scope *scope, struct bytes source, const void *settings);
    const void *settings;
    const char *shape; /* letters, digits and dashes that tell all that `prepare` depends on */
    enum encoding encoding;
};

/* Has either `name`, a file within the spool that stays for at least half a minute, or `bytes`. */
struct copy {
    const char *name;
    struct bytes bytes;
    int64_t size;
};

/* Names the rendition's bytes. The content as it was written is named by its sha256 alone. */
const char *rendition_tag(const void *ctx, const struct rendition *rendition);

/* Gives the bytes of a copy of up to `small` bytes, and the name of a larger one. When the spool
 * cannot be written, it gives the bytes whatever their size. */
MUST_USE const struct problem *spool_fetch(struct scope *scope, const struct rendition *rendition,
                                           int64_t small, struct copy *copy);

/* Marks the copy as in use, if there is one. It makes none. */
bool spool_keep(struct scope *scope, const struct rendition *rendition);

/* A copy's name is this and its tag. Without the store, nobody can guess it. */
const char *spool_name_prefix(struct scope *scope, int64_t project_id);

/* The kernel's id for this boot. */
const char *spool_boot(void);

/* Puts a file in a folder of the spool, making the folders if need be. */
MUST_USE const struct problem *spool_write(struct scope *scope, const char *path,
                                           struct bytes bytes);

const char *spool_folder(const void *ctx, const struct config *config);
void spool_forget_project(struct scope *scope, int64_t project_id);

/* Removes grants that are over and copies unused for an hour, then the least recently used until
 * the spool fits its size. */
MUST_USE const struct problem *spool_sweep(struct scope *scope);
