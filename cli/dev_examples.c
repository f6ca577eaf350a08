#include "cli/dev_examples.h"

#include <string.h>

#include "core/base/assets.h"
#include "core/base/clock.h"
#include "core/errors/intake.h"
#include "core/preview/ports.h"
#include "core/preview/serve.h"
#include "core/writes.h"

#define FILES_FOLDER "conf/example/"

enum {
    DEPLOYED_MINUTES_AGO = 56,
    FIRST_NUMBER = 48000,
};

static const struct problem *write_file(struct scope *scope, const char *path, struct bytes bytes)
{
    struct write_result result;

    return file_write(scope, &(struct file_order){.project = EXAMPLE_PROJECT, .path = path}, bytes,
                      &result);
}

static const struct problem *add_app(struct scope *scope)
{
    for (const struct asset *asset = assets; asset->path; asset++)
        if (text_starts_with(asset->path, FILES_FOLDER))
            TRY(write_file(scope, asset->path + strlen(FILES_FOLDER), asset->contents));
    return serve_folder(scope, &(struct serve_order){
                                   .project = EXAMPLE_PROJECT, .port = USUAL_PORT, .dir = "game"});
}

/* A message's %N becomes a number that grows with time. */
static struct json *sample_error(struct scope *scope, const struct json *kind, int64_t age)
{
    const char *message = json_get_text(kind, "message");
    const char *mark = strstr(message, "%N");
    struct json *error = json_object(scope);

    if (mark)
        message = text_format(scope, "%.*s%d%s", (int)(mark - message), message,
                              FIRST_NUMBER - (int)(age / (10 * SECOND_MS)), mark + 2);
    JSON_SET(error, "message", message);
    JSON_SET(error, "timestamp", json_of_time(error, scope->now - age));
    JSON_SET(error, "environment", "sample");
    JSON_SET(error, "release", age > DEPLOYED_MINUTES_AGO * MINUTE_MS ? "2.3.1" : "2.4.0");
    JSON_SET(error, "level", json_get(kind, "level"));
    JSON_SET(error, "source", json_get(kind, "source"));
    JSON_SET(error, "stack", json_get(kind, "stack"));
    return error;
}

static const struct problem *add_incident(struct scope *scope, const struct key *key)
{
    struct error_batch batch = {0};
    const struct json *kinds;
    const int64_t *ids;

    TRY(json_parse(scope, asset_get("conf/example-incident.json"), &kinds));
    for (size_t i = 0; i < kinds->count; i++) {
        const struct json *kind = kinds->members[i].value;
        int64_t oldest = json_get_integer(kind, "from_minutes_ago", 0) * MINUTE_MS;
        int64_t newest = json_get_integer(kind, "to_minutes_ago", 0) * MINUTE_MS;
        int64_t times = json_get_integer(kind, "times", 1);

        for (int64_t n = 0; n < times; n++) {
            int64_t age = newest + (oldest - newest) * n / times;

            TRY(error_batch_add(scope, scope, &batch, sample_error(scope, kind, age), NULL));
        }
    }
    return intake_store(scope, &(struct intake_order){.key = key, .batch = &batch}, &ids);
}

const struct problem *dev_add_examples(struct scope *scope, const struct key *key)
{
    TRY(write_file(scope, EXAMPLE_PAGE, asset_get("conf/example.html")));
    if (!scope->config->dev_examples)
        return NULL;
    TRY(add_app(scope));
    return add_incident(scope, key);
}
