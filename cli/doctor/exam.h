/* What the checks of `saferoom doctor` share. Its table, in cli/doctor.c, gives their order. */
#pragma once

#include "cli/remote.h"
#include "core/keys.h"

enum outcome {
    OUTCOME_OK,
    OUTCOME_WARNING, /* it works, but not as well or as safely as it could */
    OUTCOME_FAILED,
    OUTCOME_SKIPPED,
};

struct finding {
    enum outcome outcome;
    const char *detail;
    const char *fix; /* for a warning or a failure */
};

/* A host of the install. */
struct site {
    struct origin origin;
    const struct json *certificates;
    long http_version;
};

/* One run of the checks, and its talloc context. Each part is filled by the check that it names. */
struct exam {
    const struct options *options;
    struct remote *remote;
    const struct config *config;         /* settings; NULL away from the server */
    const struct model *model;           /* settings */
    const struct problem *model_problem; /* settings */
    struct scope *scope;                 /* store */
    struct key key;                      /* store; made for this run */
    struct site app;
    struct site preview;
    const struct json *status; /* key */
    bool has_project;          /* from the first write on */
    struct bytes large_file;   /* previews */
    const struct json *link;   /* previews */
    struct origin link_origin; /* previews */
};

typedef const struct finding *check(struct exam *exam);

const struct finding *finding_new(const void *ctx, enum outcome outcome, const char *fix,
                                  const char *format, ...)
    __attribute__((format(printf, 4, 5), returns_nonnull));

#define PASS(exam, ...) finding_new(exam, OUTCOME_OK, NULL, __VA_ARGS__)
#define SKIP(exam, ...) finding_new(exam, OUTCOME_SKIPPED, NULL, __VA_ARGS__)
#define WARN(exam, fix, ...) finding_new(exam, OUTCOME_WARNING, fix, __VA_ARGS__)
#define FAIL(exam, fix, ...) finding_new(exam, OUTCOME_FAILED, fix, __VA_ARGS__)

/* For the steps of a check, which give NULL when they find nothing wrong. */
#define STEP(call)                                                                                 \
    do {                                                                                           \
        const struct finding *found_ = (call);                                                     \
        if (found_)                                                                                \
            return found_;                                                                         \
    } while (0)

/* NULL stays NULL. */
const struct finding *finding_of_problem(const void *ctx, const struct problem *problem,
                                         const char *fix);

#define FIX_HOSTS "Write the virtual hosts again with `saferoom enable apache` or `lighttpd`."
#define FIX_RESTART "Restart the programs with `saferoom enable apache` or `lighttpd`."
#define FIX_LOG "The web server's error log, or `journalctl -u 'saferoom-*'`, has the cause."

/* A GET with no key. `header` may be NULL. */
struct client_reply exam_get(struct exam *exam, const struct origin *origin, const char *path,
                             const char *header);

/* What came in place of the wanted reply, to follow "got": "status 413", "no answer (...)". */
const char *describe_reply(const void *ctx, const struct client_reply *reply);

/* Calls the API on the exam's own project, and fails on any refusal. `reply` may be NULL. */
const struct finding *exam_call(struct exam *exam, const char *method, const char *path,
                                const struct json *json, const struct json **reply);

/* local.c */
check check_settings, check_permissions, check_store;
/* hosts.c */
check check_app_address, check_app_certificate, check_app_host, check_key, check_preview_address,
    check_preview_certificate, check_preview_host, check_aliases, check_sites, check_http2;
/* uploads.c */
check check_large_upload, check_chunked_upload;
/* previews.c */
check check_previews, check_large_files, check_grants, check_revocation;
/* headers.c */
check check_headers;
/* services.c */
check check_release, check_worker, check_browser, check_disk, check_users, check_landlock;
/* model.c */
check check_model;

/* The sample app that the `previews` check serves. */
#define SAMPLE_FOLDER "app"
#define SAMPLE_PORT "5173"
#define SAMPLE_LARGE_FILE "large.png"

struct sample_file {
    const char *path;
    const char *destination; /* its Sec-Fetch-Dest */
    const char *text;        /* NULL for exam->large_file */
};

/* Ends with a row of NULLs. */
extern const struct sample_file sample_files[];

/* The path of the file under exam->link. */
const char *sample_path(struct exam *exam, const char *file);

/* Asks for it as a browser would. */
struct client_reply sample_get(struct exam *exam, const struct sample_file *file);

/* `size` bytes that do not compress, or as many as the server takes in one file. */
struct bytes sample_noise(struct exam *exam, int64_t size);
