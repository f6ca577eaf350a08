/* The bytes of files, stored once for each project, by hash. */
#pragma once

#include "core/base/scope.h"

struct content {
    int64_t id; /* 0 until it is stored or found */
    int64_t project_id;
    const char *sha256;
    int64_t size;
    bool is_utf8;
    bool holds_key;
};

/* Hashes `bytes`, refusing more than a file may hold. Call it before taking the write lock. */
MUST_USE const struct problem *content_describe(struct scope *scope, struct bytes bytes,
                                                struct content *content);

/* Checks a hash that a caller gave, and lowers its case. */
MUST_USE const struct problem *content_clean_hash(const void *ctx, const char *text,
                                                  const char **sha256);

/* Fills in the rest of `content` from its sha256, if the project holds it. */
bool content_find(struct scope *scope, int64_t project_id, struct content *content);

/* Stores described bytes, unless the project holds them. Needs a write transaction. */
void content_store(struct scope *scope, int64_t project_id, struct bytes bytes,
                   struct content *content);

/* Needs only the project_id and sha256. The bytes are followed by a NUL. */
MUST_USE const struct problem *content_read(struct scope *scope, const struct content *content,
                                            struct bytes *bytes);

/* Erases staged content that no batch came to use. */
MUST_USE const struct problem *content_sweep(struct scope *scope);
