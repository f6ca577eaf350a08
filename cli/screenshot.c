#include <inttypes.h>

#include "cli/remote.h"
#include "cli/terminal.h"
#include "core/base/disk.h"
#include "core/preview/ports.h"
#include "core/preview/screenshots.h"

static const struct problem *run(const void *ctx, const struct options *options)
{
    struct screenshot_order order = {NULL, USUAL_PORT, USUAL_SCREEN_WIDTH, USUAL_SCREEN_HEIGHT};
    const char *file = options->arguments.count == 1 ? options->arguments.items[0] : "";
    struct json *json = json_object(ctx);
    struct remote *remote;
    struct bytes png = {0};

    if (!text_ends_with(file, ".png"))
        return USAGE(ctx, "Say `saferoom screenshot FILE.png`.");
    TRY(option_number(ctx, "port", options->port, LAST_PORT, &order.port));
    TRY(option_number(ctx, "width", options->width, INT32_MAX, &order.width));
    TRY(option_number(ctx, "height", options->height, INT32_MAX, &order.height));
    TRY(remote_open(ctx, options, &remote));

    const char *query = text_format(ctx, "/screenshot?width=%" PRId64 "&height=%" PRId64,
                                    order.width, order.height);

    terminal_status("Taking the picture");
    TRY(remote_fetch(ctx, remote,
                     CALL("GET", .path = remote_port_path(ctx, remote, order.port, query)), &png));
    TRY(disk_write(ctx, file, png, 0644));
    JSON_SET(json, "file", file);
    JSON_SET(json, "size", (int64_t)png.length);
    if (options->json)
        print_json(ctx, json);
    return NULL;
}

const struct command command_screenshot = {
    "screenshot",
    "Save a picture of a preview",
    "Usage: saferoom screenshot FILE.png [OPTION]...\n\n"
    "Saves a picture of a preview, which the server's unattended browser takes.\n\n"
    "  --width PIXELS   by default 1280\n"
    "  --height PIXELS  by default 800\n"
    "  --port N         by default 5173\n" PROJECT_HELP REMOTE_HELP,
    "width height port project " REMOTE_OPTIONS,
    run,
};
