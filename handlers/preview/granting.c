/* Writes down, for conf/saferoom-grants.lua, the replies that this program would give for a link's
 * assets. After the line of core/preview/grants.h, a grant has four parts, with an empty line
 * between them and tabs between fields:
 *
 *     the Host header; the prefix of the copies' names; SPOOL_FRESH_SECONDS, a line each
 *     the headers of every reply, as in HTTP
 *     ENCODING ACCEPT-ENCODING                        for each header whose answer is known
 *     PATH TYPE COMPRESSED TAG DESTINATION SHAPE      for each file but pages
 *
 * A reply's tag is TAG, then SHAPE if Sec-Fetch-Dest is DESTINATION, then "-" and ENCODING if
 * COMPRESSED is 1 and there is one. */
#include <string.h>

#include "core/base/memory.h"
#include "core/media.h"
#include "core/preview/grants.h"
#include "core/preview/served.h"
#include "handlers/preview/program.h"

enum {
    /* A page waits while its rev's copies are made, and may load few of them. Past these sizes, a
     * copy is made when it is first asked for. */
    EARLY_FILE_BYTES = 128 << 10,
    EARLY_BYTES = 2 << 20,
};

static void add_headers(struct buffer *terms, struct request *req, const struct visit *visit)
{
    struct response reply;

    response_init(&reply, req->scope);
    preview_start_reply(req, &reply);
    content_confine(req, &reply, visit);
    buffer_add(terms, reply.headers.data, reply.headers.length);
}

static void add_encoding(struct buffer *terms, const char *header)
{
    enum encoding encoding = encoding_accepted(header);

    buffer_add_format(terms, "%s\t%s\n",
                      encoding == ENCODING_IDENTITY ? "" : encoding_name(encoding), header);
}

static void add_encodings(struct buffer *terms, const struct request *req)
{
    static const char *const usual[] = {
        "",
        "identity",
        "gzip",
        "br",
        "gzip, deflate",
        "gzip, deflate, br",
        "gzip, deflate, br, zstd",
    };
    const char *own = request_variable(req, "HTTP_ACCEPT_ENCODING");

    for (size_t i = 0; i < COUNT(usual); i++)
        add_encoding(terms, usual[i]);
    if (own && !text_has_control(own))
        add_encoding(terms, own);
}

static bool is_compressed(const struct served *served)
{
    return served->compressible && encoding_pays(served_size(&served->as_written));
}

static void add_file(struct buffer *terms, const char *path, const struct served *served)
{
    const char *tag = rendition_tag(served, &served->as_written);
    bool prepared = served->destination;
    const char *shape = prepared ? rendition_tag(served, &served->prepared) + strlen(tag) : "";

    buffer_add_text(terms, CONCAT(served, path, "\t", served->type, "\t",
                                  is_compressed(served) ? "1" : "0", "\t", tag, "\t",
                                  prepared ? served->destination : "", "\t", shape, "\n"));
}

/* Readies the copy that the browser behind `page` would ask for. Returns the bytes that it read. */
static int64_t ready_copy(struct scope *scope, const struct request *page,
                          const struct served *served, int64_t allowance)
{
    bool prepared = served->destination && request_variable(page, "HTTP_SEC_FETCH_DEST");
    struct rendition rendition = prepared ? served->prepared : served->as_written;
    int64_t size = rendition.content->size;

    if (is_compressed(served))
        rendition.encoding = encoding_accepted(request_variable(page, "HTTP_ACCEPT_ENCODING"));
    if (spool_keep(scope, &rendition) || size > EARLY_FILE_BYTES || size > allowance)
        return 0;

    struct copy copy = {0};

    /* A spool that takes no copy now will take no other. */
    return spool_fetch(scope, &rendition, SPOOL_BY_NAME, &copy) || !copy.name ? INT32_MAX : size;
}

static void add_files(struct buffer *terms, const struct request *req, const struct visit *visit,
                      bool is_page)
{
    struct file only = {.path = visit->path, .content = visit->content};
    struct files files =
        visit->is_port ? rev_files(req->scope, &visit->rev) : (struct files){&only, 1};
    int64_t allowance = EARLY_BYTES;

    for (const struct file *file = files.items; file < files.items + files.count; file++) {
        struct scope *scope = scope_new(req->scope, req->scope->config, req->scope->store);
        const struct served *served = served_new(scope, visit->is_port, file->path, &file->content);

        /* lighttpd would give no Content-Length for the HEAD of an empty file. */
        if (!served->is_page && file->content.size && !text_starts_with(file->path, OWN_FILES)) {
            add_file(terms, file->path, served);
            if (is_page)
                allowance -= ready_copy(scope, req, served, allowance);
        }
        talloc_free(scope);
    }
}

void granting_consider(struct request *req, const struct visit *visit)
{
    struct scope *scope = req->scope;
    bool is_page = media_is_html(media_of_path(visit->path));
    const char *host = request_variable(req, "HTTP_HOST");
    struct buffer terms = {.ctx = scope};

    if (request_variable(req, "HTTP_RANGE") || !grant_is_due(scope, visit, is_page))
        return;
    buffer_add_format(&terms, "%s\n%s\n%d\n\n", host,
                      spool_name_prefix(scope, visit->claims.project_id), SPOOL_FRESH_SECONDS);
    add_headers(&terms, req, visit);
    buffer_add_text(&terms, "\n");
    add_encodings(&terms, req);
    buffer_add_text(&terms, "\n");
    add_files(&terms, req, visit, is_page);

    const struct problem *problem = grant_save(scope, visit, buffer_bytes(&terms));

    if (problem)
        problem_log(problem);
}
