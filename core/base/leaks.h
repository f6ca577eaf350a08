/* Shows leaks to the sanitized build. In any other, these do nothing. */
#pragma once

#include <stddef.h>

/* A context that outlives requests holds no more than this many blocks of its own. */
enum {
    LASTING_BLOCKS = 32
};

/* Aborts if the talloc tree at `root`, which no other thread may be using, has grown past `most`
 * blocks. LeakSanitizer takes all that hangs from a live context to be in use. */
void leaks_check_tree(const void *root, size_t most);

/* Runs the check for lost memory that _exit() would skip. */
void leaks_check_heap(void);
