#include "core/base/leaks.h"

#ifdef __SANITIZE_ADDRESS__

#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <talloc.h>

void leaks_check_tree(const void *root, size_t most)
{
    if (!root || talloc_total_blocks(root) <= most)
        return;
    fprintf(stderr, "LeakSanitizer: a lasting context has grown past %zu blocks\n", most);
    talloc_report(root, stderr);
    abort();
}

void leaks_check_heap(void)
{
    __lsan_do_leak_check();
}

#else

void leaks_check_tree(const void *root, size_t most)
{
    (void)root, (void)most;
}

void leaks_check_heap(void)
{
}

#endif
