/* Whether bodies reach the API whole, through whatever stands in front of it. */
#include "cli/doctor/exam.h"
#include "cli/terminal.h"
#include "core/base/crypto.h"

enum {
    /* Above the usual limits of proxies and firewalls, which are 1 to 13 MiB. */
    LARGE_UPLOAD = 16 << 20,
    CHUNKED_UPLOAD = 1 << 20,
};

static const struct finding *upload(struct exam *exam, int64_t size, bool chunked, const char *fix)
{
    const char *kind = chunked ? "A chunked upload" : "An upload";
    const char *path = remote_project_path(exam, exam->remote, "/files/upload.bin");
    struct bytes body = sample_noise(exam, size);
    struct progress progress = progress_start("Uploading", (int64_t)body.length);
    const char *amount = text_of_size(exam, (int64_t)body.length);
    const struct json *stored = NULL;

    exam->has_project = true;

    struct client_reply reply =
        remote_send(exam, exam->remote,
                    CALL("PUT", path, .body = body, .chunked = chunked, .progress = &progress));

    if (reply.status == 507)
        fix = "Free some disk space, or raise limits.store_size.";
    if (reply.breakage || reply.status >= 300 || json_parse(exam, reply.body, &stored))
        return FAIL(exam, fix, "%s of %s got %s.", kind, amount, describe_reply(exam, &reply));
    if (!text_equal(json_get_text(stored, "sha256"), sha256_hex(exam, body)))
        return FAIL(exam, fix, "%s of %s was stored as %s of other content.", kind, amount,
                    text_of_size(exam, json_get_integer(stored, "size", 0)));
    return PASS(exam, "%s of %s arrives whole.", kind, amount);
}

const struct finding *check_large_upload(struct exam *exam)
{
    return upload(exam, LARGE_UPLOAD, false,
                  "Raise the limit on request bodies to limits.batch_size in any proxy, CDN or "
                  "ModSecurity. " FIX_HOSTS);
}

const struct finding *check_chunked_upload(struct exam *exam)
{
    return upload(exam, CHUNKED_UPLOAD, true,
                  "Have any proxy in front pass on, or buffer, a body that has no "
                  "Content-Length. " FIX_HOSTS);
}
