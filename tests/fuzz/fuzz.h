/* What the fuzz targets share. A target reads one input, and aborts if a property does not hold. */
#pragma once

#include <string.h>

#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/scope.h"

/* The scope has a store, and is freed afterwards. No NUL follows `input`. */
typedef void fuzz_target(struct scope *scope, struct bytes input);

fuzz_target fuzz_links, fuzz_paths, fuzz_json, fuzz_pages, fuzz_envelopes, fuzz_redaction,
    fuzz_replies, fuzz_views;

#define HOLDS(property) ((property) ? (void)0 : property_broken(__FILE__, __LINE__, #property))
_Noreturn void property_broken(const char *file, int line, const char *property);

/* Takes the first byte off the input, as a choice from 0 to `count` - 1. The digits choose in their
 * order, so that seeds stay text. */
size_t take_choice(struct bytes *input, size_t count);

bool same_bytes(struct bytes a, struct bytes b);
bool same_json(const void *ctx, const struct json *a, const struct json *b);

/* Whether `text` is NULL or valid UTF-8. */
bool is_text(const char *text);
