/* The names of files, origins, and the escapes that they travel in. */
#include "core/paths.h"

#include "core/base/escape.h"
#include "tests/fuzz/fuzz.h"

static void fuzz_path(const void *ctx, const char *text)
{
    const char *path, *again;
    const struct problem *refusal = path_clean(ctx, text, &path);

    if (refusal) {
        HOLDS(is_text(refusal->detail) && !text_has_control(refusal->detail));
        return;
    }

    const char *walled = CONCAT(ctx, "/", path, "/");

    HOLDS(is_text(path) && !text_has_control(path) && !strchr(path, '\\'));
    HOLDS(!strstr(walled, "//") && !strstr(walled, "/./") && !strstr(walled, "/../"));
    HOLDS(strlen(path) <= PATH_MAX_LENGTH && strlen(path_base_name(path)) <= PATH_MAX_NAME_LENGTH);
    HOLDS(!path_clean(ctx, path, &again) && text_equal(again, path));
    HOLDS(!path_clean_folder(ctx, text, &again) && text_equal(again, walled + 1));
    HOLDS(strcmp(CONCAT(ctx, again, path), path_prefix_end(ctx, again)) < 0);
}

/* Its text goes into headers and the web server's configuration. */
static bool read_origin(const void *ctx, const char *text, struct origin *origin)
{
    struct origin again;

    if (origin_parse(ctx, text, origin))
        return false;
    HOLDS(!origin->text[strspn(origin->text, "abcdefghijklmnopqrstuvwxyz0123456789-_.:/*[]")]);
    HOLDS(!origin_parse(ctx, origin->text, &again) && text_equal(again.text, origin->text));
    HOLDS(text_equal(again.host, origin->host) && again.port == origin->port);
    HOLDS(origin_covers(origin, origin) != origin->wildcard && origin_shared_site(origin, origin));
    HOLDS(!origin_is_loopback(origin) || !origin_is_public_suffix(origin));
    return true;
}

static void fuzz_origins(const void *ctx, const char *text)
{
    const char *space = strchr(text, ' ');
    struct origin a, b;

    if (!read_origin(ctx, space ? text_copy(ctx, text, (size_t)(space - text)) : text, &a) ||
        !space || !read_origin(ctx, space + 1, &b))
        return;
    HOLDS(!origin_shared_site(&a, &b) == !origin_shared_site(&b, &a));
    HOLDS(!origin_covers(&a, &b) || origin_shared_site(&a, &b));
}

static void fuzz_url(const void *ctx, struct bytes input, const char *text)
{
    const char *encoded = url_encode_path(ctx, text);
    const char *decoded = url_decode(ctx, input);

    HOLDS(!strpbrk(encoded, " \"#&'<>?\\\r\n"));
    HOLDS(text_equal(url_decode(ctx, bytes_of(encoded)), text));
    HOLDS(!strpbrk(html_escape(ctx, text), "<>\"'"));
    if (decoded)
        fuzz_path(ctx, decoded);
}

void fuzz_paths(struct scope *scope, struct bytes input)
{
    const char *text = text_copy(scope, input.data, input.length);

    fuzz_path(scope, text);
    fuzz_origins(scope, text);
    fuzz_url(scope, input, text);
}
