#include "core/browser/sitting.h"

#include <inttypes.h>

#include "core/base/assets.h"
#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/memory.h"
#include "core/browser/devtools.h"
#include "core/preview/events.h"
#include "core/preview/screenshots.h"
#include "core/preview/unattended.h"
#include "core/preview/viewers.h"
#include "sql/store.h"

enum {
    CHECK_EVERY_MS = 200,
    TOKEN_MARGIN_SECONDS = 120
};

/* The key only owns the token, and its secret is never used. Revoking it ends the token's links and
 * the host's presence at once. */
static const struct problem *make_token(struct scope *scope, const struct sitting *sitting,
                                        struct key *owner, struct key *token)
{
    int64_t ttl = scope->config->browser_life / SECOND_MS + TOKEN_MARGIN_SECONDS;

    TRY(key_create(scope,
                   &(struct key_order){.role = "agent",
                                       .name = "unattended browser",
                                       .projects = text_split(scope, sitting->project, " "),
                                       .ttl = ttl,
                                       .routine = true},
                   owner));
    return viewer_create(scope, sitting->project,
                         (struct key_order){.role = "host", .ttl = ttl, .parent = owner}, token);
}

static const struct problem *resize(const void *ctx, struct devtools *browser, int64_t width,
                                    int64_t height)
{
    struct json *screen = json_object(ctx);

    JSON_SET(screen, "width", width);
    JSON_SET(screen, "height", height);
    JSON_SET(screen, "deviceScaleFactor", 1);
    JSON_SET(screen, "mobile", (bool)false);
    return devtools_call(ctx, browser, "Emulation.setDeviceMetricsOverride", screen, NULL);
}

/* All that can be done without knowing the project. */
static const struct problem *prepare(struct scope *scope, struct devtools *browser)
{
    const char *app = scope->config->app_origin.text;
    struct json *address = json_object(scope);
    const struct json *arrival = NULL;

    JSON_SET(address, "url", CONCAT(scope, app, UNATTENDED_PAGE_PATH));
    TRY(resize(scope, browser, USUAL_SCREEN_WIDTH, USUAL_SCREEN_HEIGHT));
    TRY(devtools_call(scope, browser, "Page.navigate", address, &arrival));
    if (json_get_text(arrival, "errorText"))
        return problem_new(scope, PROBLEM_UNAVAILABLE, "browser_failed",
                           "The unattended browser cannot reach %s from the server: %s.", app,
                           text_excerpt(scope, json_get_text(arrival, "errorText")));
    return devtools_evaluate(
        scope, browser,
        CONCAT(scope, asset_get("bundles/unattended.js").data, "unattended.prepare()"), NULL);
}

static const struct problem *open_preview(struct scope *scope, struct sitting *sitting,
                                          struct devtools *browser, struct key *owner)
{
    struct json *attributes = json_object(scope);
    struct key token = {0};

    TRY(store_begin_unsynced(scope));
    TRY(store_end(scope, make_token(scope, sitting, owner, &token)));
    JSON_SET(attributes, "project", sitting->project);
    JSON_SET(attributes, "port", sitting->port);
    JSON_SET(attributes, "token", token.secret);
    TRY(devtools_evaluate(
        scope, browser, CONCAT(scope, "unattended.open(", json_encode(scope, attributes).data, ")"),
        NULL));
    sitting->opened = true;
    return NULL;
}

/* Sets `refusal` if the browser is well and there is nothing to picture. */
static const struct problem *capture(struct scope *scope, struct devtools *browser,
                                     struct screenshot *shot, const char **refusal)
{
    const struct json *seen = NULL;
    const struct json *picture = NULL;
    struct json *format = json_object(scope);

    TRY(devtools_evaluate(scope, browser,
                          text_format(scope, "unattended.settle(%" PRId64 ")", shot->rev), &seen));

    const char *state = json_get_text(seen, "state");

    shot->rev = json_get_integer(seen, "rev", 0);
    if (!text_equal(state, "ready")) {
        *refusal = text_format(
            scope, "There is nothing to picture: the preview's state is %s. The logs say more.",
            text_excerpt(scope, state ? state : "unknown"));
        return NULL;
    }
    JSON_SET(format, "optimizeForSpeed", (bool)true);
    TRY(devtools_call(scope, browser, "Page.captureScreenshot", format, &picture));

    const char *base64 = json_get_text(picture, "data");

    if (!base64 || !base64_decode(scope, bytes_of(base64), &shot->png))
        *refusal = "The browser gave no picture. Try again.";
    return NULL;
}

static const struct problem *take_screenshots(struct scope *scope, const struct sitting *sitting,
                                              struct devtools *browser)
{
    struct screenshot shot = {0};
    int64_t id, width, height;

    while (!sitting->dismissed &&
           store_get(scope, Q_screenshot_next, IN(sitting->project_id, sitting->port),
                     OUT(&id, &shot.rev, &width, &height))) {
        const char *refusal = NULL;

        TRY(resize(scope, browser, width, height));
        TRY(capture(scope, browser, &shot, &refusal));
        TRY(store_begin_unsynced(scope));
        store_run(scope, Q_screenshot_finish, IN(id, shot.rev, shot.png, refusal));
        signal_raise_on_commit(scope, topic_of_reports(sitting->project_id));
        TRY(store_end(scope, NULL));
    }
    return NULL;
}

static const struct problem *sit(struct scope *scope, struct sitting *sitting, struct key *owner)
{
    struct devtools *browser = NULL;

    TRY(devtools_open(scope, sitting->launcher, &browser));
    TRY(prepare(scope, browser));
    while (!sitting->dismissed) {
        uint32_t seen = signal_read(scope->config, TOPIC_BROWSER);
        struct scope *step = scope_new(scope, scope->config, scope->store);

        TRY(devtools_check(step, browser));
        if (!sitting->opened && sitting->assigned)
            TRY(open_preview(step, sitting, browser, owner));
        if (sitting->opened)
            TRY(store_outcome(step, take_screenshots(step, sitting, browser)));
        talloc_free(step);
        signal_wait(scope->config, TOPIC_BROWSER, seen, sitting->dismissed ? 0 : CHECK_EVERY_MS);
    }
    return NULL;
}

static const struct problem *sign_off(struct scope *scope, const struct sitting *sitting,
                                      int64_t owner_id, const char *failure)
{
    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_key_delete, IN(owner_id));
    if (failure) {
        store_run(scope, Q_browser_page_fail, IN(sitting->project_id, sitting->port, failure));
        store_run(scope, Q_screenshot_fail_waiting,
                  IN(sitting->project_id, sitting->port, failure));
    }
    signal_raise_on_commit(scope, topic_of_reports(sitting->project_id));
    return store_end(scope, NULL);
}

void *sitting_run(void *argument)
{
    struct sitting *sitting = argument;
    const struct config *config = sitting->config;
    void *ctx = must(talloc_new(NULL));
    struct store *store = NULL;
    const struct problem *problem = store_open(ctx, config->data_dir, STORE_READ_WRITE, &store);

    if (!problem) {
        struct scope *scope = scope_new(ctx, config, store);
        struct key owner = {0};
        const struct problem *failure = sit(scope, sitting, &owner);
        bool told = failure && (sitting->opened || !sitting->began_as_spare);
        const char *detail = told ? CONCAT(ctx, failure->detail) : NULL;

        if (told)
            problem_log(failure);
        talloc_free(scope);
        if (sitting->assigned)
            problem = sign_off(scope_new(ctx, config, store), sitting, owner.id, detail);
    }
    if (problem)
        problem_log(problem);
    talloc_free(ctx);
    sitting->over = true;
    signal_raise(config, TOPIC_BROWSER);
    return NULL;
}
