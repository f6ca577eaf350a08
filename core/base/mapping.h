/* Memory that processes share, through a file. */
#pragma once

#include <stddef.h>

/* `size` bytes that are zero when the file is new, and stay mapped until the process ends. If the
 * file cannot be had, that is logged, and the bytes are this process's alone. */
void *mapping_share(const char *path, size_t size) __attribute__((returns_nonnull));
