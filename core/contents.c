#include "core/contents.h"

#include <ctype.h>
#include <string.h>

#include "core/base/crypto.h"
#include "core/expiry.h"
#include "core/preview/secrets.h"

const struct problem *content_describe(struct scope *scope, struct bytes bytes,
                                       struct content *content)
{
    int64_t size = (int64_t)bytes.length;

    if (size > scope->config->file_size)
        return problem_new(scope, PROBLEM_TOO_LARGE, "file_too_large",
                           "The file is larger than %s. Shrink it, or raise limits.file_size.",
                           text_of_size(scope, scope->config->file_size));
    *content = (struct content){.sha256 = sha256_hex(scope, bytes),
                                .size = size,
                                .is_utf8 = utf8_is_valid(bytes),
                                .holds_key = secrets_hold_key(bytes)};
    return NULL;
}

const struct problem *content_clean_hash(const void *ctx, const char *text, const char **sha256)
{
    if (strspn(text, "0123456789abcdefABCDEF") != SHA256_HEX_LENGTH || text[SHA256_HEX_LENGTH])
        return problem_new(ctx, PROBLEM_INVALID, "invalid_hash",
                           "\"%s\" is not a SHA-256. Send 64 hex digits.", text_excerpt(ctx, text));

    char *lower = text_copy(ctx, text, SHA256_HEX_LENGTH);

    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    *sha256 = lower;
    return NULL;
}

bool content_find(struct scope *scope, int64_t project_id, struct content *content)
{
    content->project_id = project_id;
    return store_get(scope, Q_content_by_hash, IN(project_id, content->sha256),
                     OUT(&content->id, &content->size, &content->is_utf8, &content->holds_key));
}

void content_store(struct scope *scope, int64_t project_id, struct bytes bytes,
                   struct content *content)
{
    if (content_find(scope, project_id, content))
        return;
    store_get(scope, Q_content_insert,
              IN(project_id, content->sha256, content->size, content->is_utf8, content->holds_key),
              OUT(&content->id));
    store_run(scope, Q_content_insert_bytes, IN(content->id, bytes));
}

const struct problem *content_read(struct scope *scope, const struct content *content,
                                   struct bytes *bytes)
{
    if (store_get(scope, Q_content_bytes, IN(content->project_id, content->sha256), OUT(bytes)))
        return NULL;
    return store_outcome(scope, problem_new(scope, PROBLEM_NOT_FOUND, "file_not_found",
                                            "The file was deleted a moment ago."));
}

static bool erase_one_stale(struct scope *scope, const void *unused)
{
    int64_t id;

    (void)unused;
    if (!store_get(scope, Q_content_next_stale, IN(scope->now), OUT(&id)))
        return false;
    store_run(scope, Q_content_unstage, IN(id));
    store_run(scope, Q_content_delete_unused, IN(id));
    return true;
}

const struct problem *content_sweep(struct scope *scope)
{
    return expiry_repeat(scope, erase_one_stale, NULL);
}
