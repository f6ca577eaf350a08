#include "core/diagnosis/model.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/disk.h"
#include "core/base/memory.h"

#define BAD_SETTING(ctx, ...) problem_new(ctx, PROBLEM_INVALID, "invalid_setting", __VA_ARGS__)

static const struct problem *choose_protocol(const struct config *config, struct model *model)
{
    static const struct protocol *const protocols[] = {&protocol_openai, &protocol_anthropic};

    for (size_t i = 0; i < COUNT(protocols); i++)
        if (strcasecmp(config->model_protocol, protocols[i]->name) == 0)
            model->protocol = protocols[i];
    if (!model->protocol)
        return BAD_SETTING(model, "model.protocol is openai or anthropic, not \"%s\".",
                           text_excerpt(model, config->model_protocol));
    if (!text_equal(config->model_output_field, "max_tokens") &&
        !text_equal(config->model_output_field, "max_completion_tokens"))
        return BAD_SETTING(model, "model.output_field is max_tokens or max_completion_tokens.");
    return NULL;
}

/* NULL if the URL has no such part. */
static char *url_part(const void *ctx, CURLU *url, CURLUPart part)
{
    char *given = NULL;
    char *copy = curl_url_get(url, part, &given, 0) == CURLUE_OK ? CONCAT(ctx, given) : NULL;

    curl_free(given);
    return copy;
}

static const struct problem *read_url(const struct config *config, CURLU *url, struct model *model)
{
    struct origin origin;

    if (curl_url_set(url, CURLUPART_URL, config->model_url, 0) != CURLUE_OK ||
        !text_starts_with(url_part(model, url, CURLUPART_SCHEME), "http"))
        return BAD_SETTING(model, "model.url must be an http or https URL, such as "
                                  "http://127.0.0.1:11434/v1.");
    if (url_part(model, url, CURLUPART_USER))
        return BAD_SETTING(model, "model.url must hold no credentials, since the web server's "
                                  "programs read it too. Use model.key_file.");

    char *path = url_part(model, url, CURLUPART_PATH);
    const char *host = url_part(model, url, CURLUPART_HOST);

    if (text_ends_with(path, "/"))
        path[strlen(path) - 1] = '\0';
    if (!text_ends_with(path, model->protocol->path))
        path = CONCAT(model, path, model->protocol->path);
    curl_url_set(url, CURLUPART_PATH, path, 0);
    model->url = url_part(model, url, CURLUPART_URL);
    model->is_local = !origin_parse(model, CONCAT(model, "http://", host), &origin) &&
                      origin_is_loopback(&origin);
    return NULL;
}

static const struct problem *read_key(const struct config *config, struct model *model)
{
    const char *variable = getenv(MODEL_KEY_VARIABLE);
    const char *place = *config->model_key_file ? config->model_key_file : "$" MODEL_KEY_VARIABLE;
    struct bytes text = bytes_of(variable ? variable : "");

    if (*config->model_key_file)
        TRY(disk_read(model, config->model_key_file, &text));
    else if (!text.length)
        return NULL;

    struct texts words = text_split(model, text.data + utf8_bom_length(text), " \t\r\n");

    if (words.count != 1 || !utf8_is_valid(text) || text_has_control(words.items[0]))
        return BAD_SETTING(model, "%s must hold the model's key, and nothing else.", place);
    model->key = words.items[0];
    return NULL;
}

const struct problem *model_load(const void *ctx, const struct config *config,
                                 const struct model **loaded)
{
    struct model *model = NEW(ctx, struct model);

    *loaded = NULL;
    TRY(choose_protocol(config, model));
    if (!*config->model_url != !*config->model_name)
        return BAD_SETTING(ctx, "Set both model.url and model.name, or neither.");
    if (!*config->model_url)
        return NULL;

    CURLU *url = must(curl_url());
    const struct problem *problem = read_url(config, url, model);

    curl_url_cleanup(url);
    TRY(problem);
    TRY(read_key(config, model));
    *loaded = model;
    return NULL;
}
