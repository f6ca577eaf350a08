#include "core/preview/served.h"

#include <string.h>

#include "core/base/assets.h"
#include "core/base/memory.h"
#include "core/media.h"

static const struct {
    const char *type;
    const char *destination;
    preparer *prepare;
    bool needs_port;
} preparers[] = {
    {"text/html", "iframe", prepare_page, false},
    {"text/css", "style", prepare_stylesheet, true},
    {"text/javascript", "script", prepare_script, true},
};

struct preparation served_preparation(bool is_port, const char *path)
{
    struct preparation preparation = {.is_port = is_port};

    for (const char *at = path; (at = strchr(at, '/')); at++)
        preparation.depth++;
    return preparation;
}

const struct served *served_new(const void *ctx, bool is_port, const char *path,
                                const struct content *content)
{
    const struct media *media = media_of_path(path);
    struct served *served = NEW(ctx, struct served);
    /* Text in another encoding is left to declare it itself, as it would on a plain server. */
    bool utf8 = media->is_text && content->is_utf8;

    served->type = utf8 ? CONCAT(ctx, media->type, "; charset=utf-8") : media->type;
    served->is_page = media_is_html(media);
    served->compressible = media->compressible;
    served->as_written.content = content;
    for (size_t i = 0; i < COUNT(preparers); i++) {
        if (!text_equal(media->type, preparers[i].type) || (preparers[i].needs_port && !is_port))
            continue;
        served->destination = preparers[i].destination;
        served->preparation = served_preparation(is_port, path);
        served->prepared = (struct rendition){
            .content = content,
            .prepare = preparers[i].prepare,
            .settings = &served->preparation,
            .shape = preparation_shape(ctx, &served->preparation),
        };
    }
    return served;
}

int64_t served_size(const struct rendition *rendition)
{
    size_t added = rendition->prepare == prepare_page ? asset_get("bundles/runtime.js").length : 0;

    return rendition->content->size + (int64_t)added;
}
