#include "core/base/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/problem.h"
#include "core/base/seats.h"

void *mapping_share(const char *path, size_t size)
{
    int fd = seats_open(path);
    void *memory = MAP_FAILED;

    /* With its blocks reserved, a full disk cannot fault a later write to the memory. */
    if (fd >= 0 && (errno = posix_fallocate(fd, 0, (off_t)size)) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        void *ctx = must(talloc_new(NULL));

        problem_log(problem_from_errno(ctx, "map", path));
        talloc_free(ctx);
        memory = must(calloc(1, size));
    }
    if (fd >= 0)
        close(fd);
    return memory;
}
