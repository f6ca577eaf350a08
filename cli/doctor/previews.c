/* A sample app, from its upload to the revocation of its link. */
#include <string.h>

#include "cli/doctor/exam.h"
#include "core/base/crypto.h"
#include "core/base/escape.h"
#include "core/base/memory.h"

#define FIX_SPOOL                                                                                  \
    "The web server must be able to send files from the spool. `saferoom init` repairs its "       \
    "modes. " FIX_HOSTS

enum {
    /* Far above what a program sends by itself, and below any limit on uploads. */
    LARGE_FILE = 96 << 10,
    LINK_SECONDS = 600,
    /* With this many files, the page of a rev has its link granted at once. */
    FILLERS = 16,
    /* The first verifies the link, the second may be granted, and a cache has kept one by then. */
    VISITS = 3,
};

const struct sample_file sample_files[] = {
    {"index.html", "iframe",
     "<!doctype html><title>Doctor</title><link rel=stylesheet href=style.css>"
     "<script src=main.js></script><p>The doctor is in."},
    {"main.js", "script", "console.log('The doctor is in.');"},
    {"style.css", "style", "body { color: teal; }"},
    {"icon.png", "image", "Small, and never shown."},
    {SAMPLE_LARGE_FILE, "image", NULL},
    {0},
};

struct bytes sample_noise(struct exam *exam, int64_t size)
{
    int64_t most = json_get_integer(json_get(exam->status, "limits"), "file_size", size);

    return random_bytes(exam, (size_t)(most > 0 && most < size ? most : size));
}

const char *sample_path(struct exam *exam, const char *file)
{
    const char *page = reply_text(exam->link, "content_url") + strlen(exam->link_origin.text);

    return CONCAT(exam, text_copy(exam, page, (size_t)(strrchr(page, '/') + 1 - page)), file);
}

struct client_reply sample_get(struct exam *exam, const struct sample_file *file)
{
    return exam_get(exam, &exam->link_origin, sample_path(exam, file->path),
                    CONCAT(exam, "Sec-Fetch-Dest: ", file->destination));
}

static void add_file(struct json *files, const char *path, struct bytes content)
{
    struct json *item = json_object(files);

    JSON_SET(item, "path", path);
    JSON_SET(item, "content_base64", base64_encode(item, content));
    JSON_PUSH(files, item);
}

static const struct finding *write_sample(struct exam *exam)
{
    struct json *batch = json_object(exam);
    struct json *files = json_array(batch);

    exam->large_file = sample_noise(exam, LARGE_FILE);
    for (const struct sample_file *file = sample_files; file->path; file++)
        add_file(files, file->path, file->text ? bytes_of(file->text) : exam->large_file);
    for (int i = 0; i < FILLERS; i++)
        add_file(files, text_format(files, "%d.txt", i), bytes_of(""));
    JSON_SET(batch, "dir", SAMPLE_FOLDER);
    JSON_SET(batch, "files", files);
    exam->has_project = true;
    return exam_call(exam, "POST", "/batch", batch, NULL);
}

static const struct finding *link_to_sample(struct exam *exam)
{
    struct json *port = json_object(exam);
    struct json *link = json_object(exam);

    JSON_SET(port, "dir", SAMPLE_FOLDER);
    JSON_SET(port, "wait_ms", 0);
    STEP(exam_call(exam, "PUT", "/ports/" SAMPLE_PORT, port, &exam->link));
    JSON_SET(link, "port", json_get(exam->link, "port"));
    JSON_SET(link, "ttl", LINK_SECONDS);
    STEP(exam_call(exam, "POST", "/links", link, &exam->link));

    const char *url = reply_text(exam->link, "content_url");
    const char *host = strstr(url, "://");
    const char *path = host ? strchr(host + strlen("://"), '/') : NULL;
    const char *origin = text_copy(exam, url, path ? (size_t)(path - url) : 0);

    if (origin_parse(exam, origin, &exam->link_origin) ||
        !text_equal(origin, exam->link_origin.text))
        return FAIL(exam, "Have no proxy rewrite the API's replies.", "A link has no usable URL.");
    return NULL;
}

static bool holds(struct bytes whole, struct bytes part)
{
    return memmem(whole.data, whole.length, part.data, part.length) != NULL;
}

const struct finding *check_previews(struct exam *exam)
{
    STEP(write_sample(exam));
    STEP(link_to_sample(exam));
    for (const struct sample_file *file = sample_files; file->text; file++) {
        struct client_reply reply = sample_get(exam, file);
        /* A page gets the runtime, and its links are adjusted. */
        const char *end = file == sample_files ? strrchr(file->text, '<') : file->text;

        if (reply.breakage || reply.status != 200)
            return FAIL(exam, FIX_SPOOL " " FIX_LOG, "A new link's %s, on %s, got %s.", file->path,
                        exam->link_origin.text, describe_reply(exam, &reply));
        if (!holds(reply.body, bytes_of(end)))
            return FAIL(exam, "Turn off whatever rewrites or minifies replies in a proxy or CDN.",
                        "%s arrives altered.", file->path);
    }
    return PASS(exam, "A new app is written, served and read through its link.");
}

static const struct finding *expect_bytes(struct exam *exam, const char *what,
                                          struct client_reply reply, long status,
                                          struct bytes wanted)
{
    if (reply.breakage || reply.status != status)
        return FAIL(exam, FIX_SPOOL, "%s got %s.", what, describe_reply(exam, &reply));
    if (reply.body.length != wanted.length || !holds(reply.body, wanted))
        return FAIL(exam, FIX_SPOOL, "%s came as %s of other content.", what,
                    text_of_size(exam, (int64_t)reply.body.length));
    return NULL;
}

const struct finding *check_large_files(struct exam *exam)
{
    const char *linked = sample_path(exam, SAMPLE_LARGE_FILE);
    const char *raw =
        remote_project_path(exam, exam->remote, "/files/" SAMPLE_FOLDER "/" SAMPLE_LARGE_FILE);
    struct bytes file = exam->large_file;

    STEP(expect_bytes(exam, "A large file of a preview",
                      exam_get(exam, &exam->link_origin, linked, NULL), 200, file));
    STEP(expect_bytes(exam, "A large file from the API",
                      remote_send(exam, exam->remote, CALL("GET", .path = raw)), 200, file));

    struct client_reply range = exam_get(exam, &exam->link_origin, linked, "Range: bytes=1-");

    if (range.status == 200)
        return WARN(exam, "Have any proxy in front pass on the Range header.",
                    "Ranges are ignored, so audio and video cannot seek.");
    STEP(expect_bytes(exam, "A range of a large file", range, 206,
                      (struct bytes){file.data + 1, file.length - 1}));
    return PASS(exam, "Both hosts send %s from the spool, and a range of it works.",
                text_of_size(exam, (int64_t)file.length));
}

static bool is_from_program(struct exam *exam, const struct sample_file *file)
{
    return json_get(sample_get(exam, file).headers, "x-request-id") != NULL;
}

const struct finding *check_grants(struct exam *exam)
{
    const struct json *told = json_get(exam->status, "grants");

    if (!(exam->config ? exam->config->grants
                       : told && told->type == JSON_BOOLEAN && told->boolean))
        return SKIP(exam, "grants is off, so the program sends every asset.");
    if (!is_from_program(exam, &sample_files[0]))
        return SKIP(exam, "Something removes X-Request-Id, which shows who sent a reply.");
    for (int i = 0; i < VISITS; i++)
        if (!is_from_program(exam, &sample_files[1]))
            return PASS(exam, "The web server sends a verified link's assets by itself.");
    return WARN(exam,
                "It needs Apache's mod_lua or lighttpd's mod_magnet, and the Host header just as "
                "the browser sent it. " FIX_HOSTS,
                "Every asset goes through the program, at several times the cost.");
}

/* The sample's files, and its relay page, that the link gives just now. */
static struct texts list_served(struct exam *exam)
{
    const char *relay = reply_text(exam->link, "url");
    struct texts served = {0};

    for (const struct sample_file *file = sample_files; file->path; file++)
        if (sample_get(exam, file).status == 200)
            APPEND(exam, served.items, served.count, file->path);
    if (text_starts_with(relay, CONCAT(exam, exam->link_origin.text, "/")) &&
        exam_get(exam, &exam->link_origin, relay + strlen(exam->link_origin.text), NULL).status ==
            200)
        APPEND(exam, served.items, served.count, "the page that frames it");
    return served;
}

const struct finding *check_revocation(struct exam *exam)
{
    const char *id = url_encode_path(exam, reply_text(exam->link, "id"));
    struct texts before = {0};

    for (int i = 0; i < VISITS; i++)
        before = list_served(exam);
    STEP(exam_call(exam, "DELETE", CONCAT(exam, "/links/", id), NULL, NULL));

    struct texts after = list_served(exam);
    struct client_reply page = sample_get(exam, sample_files);

    if (after.count)
        return FAIL(exam,
                    "Something keeps copies. Turn off caching for the preview host in any CDN or "
                    "proxy, whatever the file's extension, and purge it. " FIX_HOSTS,
                    "A revoked link still gives %s.", texts_join(exam, after, ", "));
    if (!before.count || page.status != 403)
        return FAIL(exam, FIX_LOG, "The link broke off before it could be judged: it got %s.",
                    describe_reply(exam, &page));
    return PASS(exam, "A revoked link's pages and assets stop at once.");
}
