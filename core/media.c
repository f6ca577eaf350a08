#include "core/media.h"

#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/paths.h"

static const struct media known[] = {
    {"html", "text/html", true, true},
    {"htm", "text/html", true, true},
    {"css", "text/css", true, true},
    {"js", "text/javascript", true, true},
    {"mjs", "text/javascript", true, true},
    {"cjs", "text/javascript", true, true},
    {"json", "application/json", true, true},
    {"map", "application/json", true, true},
    {"geojson", "application/json", true, true},
    {"webmanifest", "application/manifest+json", true, true},
    {"gltf", "model/gltf+json", true, true},
    {"svg", "image/svg+xml", true, true},
    {"xml", "application/xml", true, true},
    {"xhtml", "application/xhtml+xml", true, true},
    {"csv", "text/csv", true, true},
    {"tsv", "text/tab-separated-values", true, true},
    {"vtt", "text/vtt", true, true},
    {"md", "text/markdown", true, true},
    {"txt", "text/plain", true, true},
    {"log", "text/plain", true, true},
    {"ts", "text/plain", true, true},
    {"tsx", "text/plain", true, true},
    {"jsx", "text/plain", true, true},
    {"vue", "text/plain", true, true},
    {"svelte", "text/plain", true, true},
    {"glsl", "text/plain", true, true},
    {"vert", "text/plain", true, true},
    {"frag", "text/plain", true, true},
    {"wgsl", "text/plain", true, true},
    {"obj", "text/plain", true, true},
    {"mtl", "text/plain", true, true},
    {"yaml", "text/plain", true, true},
    {"yml", "text/plain", true, true},
    {"toml", "text/plain", true, true},
    {"sql", "text/plain", true, true},
    {"py", "text/plain", true, true},
    {"wasm", "application/wasm", false, true},
    {"ttf", "font/ttf", false, true},
    {"otf", "font/otf", false, true},
    {"ico", "image/x-icon", false, true},
    {"bmp", "image/bmp", false, true},
    {"glb", "model/gltf-binary", false, true},
    {"png", "image/png", false, false},
    {"apng", "image/apng", false, false},
    {"jpg", "image/jpeg", false, false},
    {"jpeg", "image/jpeg", false, false},
    {"gif", "image/gif", false, false},
    {"webp", "image/webp", false, false},
    {"avif", "image/avif", false, false},
    {"woff", "font/woff", false, false},
    {"woff2", "font/woff2", false, false},
    {"mp3", "audio/mpeg", false, false},
    {"wav", "audio/wav", false, false},
    {"ogg", "audio/ogg", false, false},
    {"oga", "audio/ogg", false, false},
    {"opus", "audio/ogg", false, false},
    {"flac", "audio/flac", false, false},
    {"m4a", "audio/mp4", false, false},
    {"aac", "audio/aac", false, false},
    {"mp4", "video/mp4", false, false},
    {"m4v", "video/mp4", false, false},
    {"webm", "video/webm", false, false},
    {"ogv", "video/ogg", false, false},
    {"mov", "video/quicktime", false, false},
    {"pdf", "application/pdf", false, false},
};

const struct media *media_of_path(const char *path)
{
    static const struct media unknown = {"", "application/octet-stream", false, false};
    const char *dot = strrchr(path_base_name(path), '.');

    for (size_t i = 0; dot && i < COUNT(known); i++)
        if (strcasecmp(known[i].extension, dot + 1) == 0)
            return &known[i];
    return &unknown;
}

bool media_is_html(const struct media *media)
{
    return strcmp(media->type, "text/html") == 0;
}
