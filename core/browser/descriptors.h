/* Passing open descriptors over a Unix socket. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    MOST_DESCRIPTORS_PASSED = 2
};

bool descriptors_send(int socket, const int *fds, size_t count);

/* False at the end of the stream, or unless exactly `count` came. They are close-on-exec. */
bool descriptors_receive(int socket, int *fds, size_t count);
