/* Whether the headers that the sandbox rests on arrive, in both directions. */
#include <string.h>

#include "cli/doctor/exam.h"
#include "core/base/memory.h"

#define FIX_HEADERS                                                                                \
    "Keep Saferoom's two hosts out of any rule that sets or removes that header, in the web "      \
    "server or in a proxy or CDN. " FIX_HOSTS

struct need {
    const char *header;
    const char *part; /* one of its values or directives */
};

static const struct need of_any_reply[] = {
    {"content-security-policy", "default-src 'none'"},
    {"x-content-type-options", "nosniff"},
    {"cache-control", "private"},
    {"cache-control", "no-cache"},
    {"cache-control", "no-transform"},
    {0},
};
static const struct need of_preview_page[] = {
    {"content-security-policy", "sandbox allow-scripts"},
    {"referrer-policy", "no-referrer"},
    {"vary", "Sec-Fetch-Dest"},
    {0},
};
static const struct need of_preview_asset[] = {{"access-control-allow-origin", "*"}, {0}};
static const struct need of_app_page[] = {{"content-security-policy", "frame-ancestors 'none'"},
                                          {0}};
static const struct need of_download[] = {
    {"content-security-policy", "sandbox"},
    {"content-disposition", "attachment"},
    {0},
};

static bool has_part(const void *ctx, const char *value, const char *part)
{
    struct texts parts = text_split(ctx, value, ",;");

    for (size_t i = 0; i < parts.count; i++)
        if (strcasecmp(parts.items[i], part) == 0)
            return true;
    return false;
}

static const struct finding *meet(struct exam *exam, const char *what, const struct json *headers,
                                  const struct need *needs)
{
    for (const struct need *need = needs; need->header; need++)
        if (!has_part(exam, reply_text(headers, need->header), need->part))
            return FAIL(exam, FIX_HEADERS, "%s comes without \"%s\" in %s.", what, need->part,
                        need->header);
    return NULL;
}

/* A browser enforces every policy that it is sent, and takes just one allowed origin. */
static const struct finding *find_doubles(struct exam *exam, const char *what,
                                          const struct json *headers)
{
    static const char *const singles[] = {"content-security-policy", "access-control-allow-origin"};

    for (size_t i = 0; i < COUNT(singles); i++)
        if (strchr(reply_text(headers, singles[i]), ','))
            return FAIL(exam, FIX_HEADERS, "%s comes with a second %s, which breaks it.", what,
                        singles[i]);
    return NULL;
}

static const struct finding *judge(struct exam *exam, const char *what, struct client_reply reply,
                                   const struct need *needs)
{
    if (reply.breakage || reply.status != 200)
        return FAIL(exam, FIX_HOSTS, "%s got %s.", what, describe_reply(exam, &reply));
    STEP(meet(exam, what, reply.headers, of_any_reply));
    STEP(meet(exam, what, reply.headers, needs));
    return find_doubles(exam, what, reply.headers);
}

/* Opened in a tab, a page has no frame to keep it from leaving, so it must be sent to the relay. */
static const struct finding *open_in_tab(struct exam *exam)
{
    struct sample_file page = {sample_files[0].path, "document", NULL};

    if (text_equal(json_get_text(sample_get(exam, &page).headers, "location"),
                   reply_text(exam->link, "url")))
        return NULL;
    return FAIL(exam,
                "Have any proxy or CDN pass on the Sec-Fetch-Dest header, and cache nothing of "
                "the preview host.",
                "A preview that is opened in a tab is not sent to the page that frames it.");
}

const struct finding *check_headers(struct exam *exam)
{
    const char *download =
        remote_project_path(exam, exam->remote, "/files/" SAMPLE_FOLDER "/index.html");

    for (const struct sample_file *file = sample_files; file->path; file++) {
        struct client_reply reply = sample_get(exam, file);

        /* The `large_files` check tells of that. */
        if (!file->text && reply.status != 200)
            continue;
        STEP(judge(exam, CONCAT(exam, "A preview's ", file->path), reply,
                   file == sample_files ? of_preview_page : of_preview_asset));
    }
    STEP(open_in_tab(exam));
    STEP(judge(exam, "The app's page", exam_get(exam, &exam->app.origin, "/", NULL), of_app_page));
    STEP(judge(exam, "A file from the API",
               remote_send(exam, exam->remote, CALL("GET", .path = download)), of_download));
    return PASS(exam, "The sandbox's headers arrive on pages, assets and downloads.");
}
