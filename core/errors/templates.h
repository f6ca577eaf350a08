/* The template miner's rules. Shapes that differ only in words that look like names, such as users
 * and hosts, share a template, which has a wildcard in those places. */
#pragma once

#include <limits.h>
#include <stdint.h>

enum {
    TEMPLATE_UNLIKE = INT_MAX
};

/* A hash that is the same for a template and every shape that could join it. */
int64_t template_family(const char *shape);

/* A bit for each word, by which the likeliest templates of a family are found without reading them.
 * It is stored. */
int64_t template_sketch(const char *shape);
int sketch_distance(int64_t template, int64_t shape);

/* For two of one family: 0 if the template already covers the shape, more for each wildcard that
 * it would need, or TEMPLATE_UNLIKE. */
int template_distance(const char *template, const char *shape);

const char *template_widen(const void *ctx, const char *template, const char *shape);
