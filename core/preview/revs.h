/* Revs: a port's folder as of one change of its project. Making one copies no file. */
#pragma once

#include "core/files.h"

enum {
    LAST_PORT = 65535,
    /* run_js has revs of its own. They also reach the project's files outside their folder. */
    SNIPPET_PORT = LAST_PORT + 1,
};

/* The entry of a run_js rev that was given no page. */
#define BLANK_PAGE ".saferoom-run.html"

struct rev {
    int64_t project_id;
    int64_t port;
    int64_t number;
    int64_t change;
    const char *prefix;  /* of the folder's paths in the project: "" or "app/" */
    const char *entry;   /* this and every other path here is from the folder */
    const char *include; /* folders not to skip, one a line */
    int64_t files;
    int64_t bytes;
    int64_t created_at;
    int64_t publish_at;
    bool pending;
    const char *outcome; /* "ready", "hung" or "stopped", once a host has said */
    int64_t load_ms;
};

#define REV_COLUMNS(r)                                                                             \
    OUT(&(r)->project_id, &(r)->port, &(r)->number, &(r)->change, &(r)->prefix, &(r)->entry,       \
        &(r)->include, &(r)->files, &(r)->bytes, &(r)->created_at, &(r)->publish_at,               \
        &(r)->pending, &(r)->outcome, &(r)->load_ms)

bool rev_load(struct scope *scope, int64_t project_id, int64_t port, int64_t number,
              struct rev *rev);

/* Stores the rev, giving it its port's next number if it has none. Needs a write transaction. */
void rev_save(struct scope *scope, struct rev *rev);

/* Forgets the project's revs that nothing shows any more, and the deleted files that only they
 * held. Needs a write transaction. */
void rev_forget_spare(struct scope *scope, int64_t project_id);

/* Finds a file that the rev serves and returns NULL, or returns the console line that says why it
 * does not. `path` is decoded, and need not be clean. `file->path` is from the rev's folder. */
const char *rev_find(struct scope *scope, const struct rev *rev, const char *path,
                     struct file *file);

/* The path that such a console line is about, or NULL for any other line. */
const char *rev_absent_path(const void *ctx, const char *line);

/* Whether the rev serves this file of the project. */
bool rev_serves(const void *ctx, const struct rev *rev, const struct file *file);

/* All that the rev serves, by path from its folder. */
struct files rev_files(struct scope *scope, const struct rev *rev);

/* The same, but only those among the `rows` of a query that gives files. */
struct files rev_files_among(struct scope *scope, const struct rev *rev, struct rows *rows);
