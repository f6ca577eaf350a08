/* Reads the stack traces of JavaScript, Python, Java, .NET, Go, Ruby, PHP and Rust. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Ends a frame that its sender says is not the application's own. */
#define LIBRARY_MARK " [library]"

struct frames {
    size_t count;
    bool in_app;      /* some are the application's own, and then only those are counted */
    const char *type; /* of the exception, or NULL */
    /* The frames without what differs between builds and hosts: folders, line numbers, bundle
     * hashes, minified names, addresses, and the depth of a recursion. */
    const char *outline;
};

struct frames frames_read(const void *ctx, const char *stack);
