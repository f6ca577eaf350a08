#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/doctor/exam.h"
#include "cli/terminal.h"
#include "core/base/crypto.h"
#include "core/base/memory.h"

static check clean_up;

static const struct row {
    const char *name;
    check *run;
    const char *needs; /* the checks that must have held, with spaces between */
    bool is_local;     /* it is made only on the server */
} rows[] = {
    {"settings", check_settings, "", true},
    {"permissions", check_permissions, "settings", true},
    {"store", check_store, "settings", true},
    {"app_address", check_app_address, "settings", false},
    {"app_certificate", check_app_certificate, "app_address", false},
    {"app_host", check_app_host, "app_certificate", false},
    {"key", check_key, "app_host store", false},
    {"release", check_release, "key", false},
    {"preview_address", check_preview_address, "settings", false},
    {"preview_certificate", check_preview_certificate, "preview_address", false},
    {"preview_host", check_preview_host, "preview_certificate", false},
    {"preview_aliases", check_aliases, "preview_host", true},
    {"http2", check_http2, "app_host preview_host", false},
    {"large_upload", check_large_upload, "key", false},
    {"chunked_upload", check_chunked_upload, "large_upload", false},
    {"previews", check_previews, "key preview_host", false},
    {"sites", check_sites, "previews", false},
    {"large_files", check_large_files, "previews", false},
    {"grants", check_grants, "previews", false},
    {"headers", check_headers, "previews", false},
    {"revocation", check_revocation, "previews", false},
    {"worker", check_worker, "key", false},
    {"model", check_model, "key", false},
    {"browser", check_browser, "previews worker", false},
    {"users", check_users, "key preview_host", false},
    {"landlock", check_landlock, "key preview_host", false},
    {"disk", check_disk, "key", false},
    {"clean_up", clean_up, "", false},
};

static const char *const outcome_names[] = {"ok", "warning", "failed", "skipped"};

struct tally {
    struct json *checks;
    struct texts unheld; /* the names of those that failed or were skipped */
    int counts[COUNT(outcome_names)];
};

static volatile sig_atomic_t interrupted;

/* The first of these signals ends the checks, and lets the clean-up run. */
static void note_interruption(int number)
{
    interrupted = number;
}

static void catch_interruptions(struct client *client)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = (int)SA_RESETHAND};

    for (size_t i = 0; i < COUNT(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    client->interrupted = &interrupted;
}

static const struct finding *delete_project(struct exam *exam)
{
    const char *name = exam->remote->project;
    struct client_reply reply = remote_send(
        exam, exam->remote, CALL("DELETE", .path = remote_project_path(exam, exam->remote, "")));

    if (reply.status == 204 || reply.status == 404)
        return NULL;
    return FAIL(exam, "Delete it in the web pages, or with DELETE /api/v1/projects/NAME.",
                "The project %s is still there: deleting it got %s.", name,
                describe_reply(exam, &reply));
}

static const struct finding *clean_up(struct exam *exam)
{
    exam->remote->client->interrupted = NULL;

    const struct finding *finding = exam->has_project ? delete_project(exam) : NULL;

    if (exam->key.secret)
        STEP(finding_of_problem(exam, key_revoke(exam->scope, id_format(exam, exam->key.id)),
                                "The key that was made for these checks will expire by itself."));
    return finding ? finding : PASS(exam, "Nothing of these checks is left.");
}

static const struct finding *examine(struct exam *exam, const struct row *row,
                                     const struct tally *tally)
{
    struct texts needs = text_split(exam, row->needs, " ");

    for (size_t i = 0; i < needs.count; i++)
        if (texts_contain(tally->unheld, needs.items[i]))
            return SKIP(exam, "It needs %s.", needs.items[i]);
    terminal_status(CONCAT(exam, "Checking ", row->name));
    return row->run(exam);
}

static void print_finding(const void *ctx, const char *name, const struct finding *finding)
{
    terminal_print(ctx, text_format(ctx, "%-8s %-20s %s", outcome_names[finding->outcome], name,
                                    text_printable(ctx, finding->detail)));
    if (finding->fix)
        terminal_print(ctx, text_format(ctx, "%29s %s", "Fix:", text_printable(ctx, finding->fix)));
}

static void record(const struct exam *exam, struct tally *tally, const char *name,
                   const struct finding *finding)
{
    struct json *json = json_object(exam);

    JSON_SET(json, "name", name);
    JSON_SET(json, "outcome", outcome_names[finding->outcome]);
    JSON_SET(json, "detail", finding->detail);
    JSON_SET(json, "fix", finding->fix);
    JSON_PUSH(tally->checks, json);
    tally->counts[finding->outcome]++;
    if (finding->outcome == OUTCOME_FAILED || finding->outcome == OUTCOME_SKIPPED)
        APPEND(exam, tally->unheld.items, tally->unheld.count, name);
    if (!exam->options->json)
        print_finding(exam, name, finding);
}

static void run_checks(struct exam *exam, bool is_local, struct tally *tally)
{
    for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
        bool always = row->run == clean_up;

        if ((row->is_local && !is_local) || (interrupted && !always))
            continue;

        const struct finding *finding = examine(exam, row, tally);

        if (!interrupted || always)
            record(exam, tally, row->name, finding);
    }
}

static const struct problem *conclude(const void *ctx, const struct options *options,
                                      const struct tally *tally)
{
    const int *counts = tally->counts;
    struct json *json = json_object(ctx);
    const char *summary = text_format(ctx, "%d failed, %d with a warning, %d skipped and %d ok.",
                                      counts[OUTCOME_FAILED], counts[OUTCOME_WARNING],
                                      counts[OUTCOME_SKIPPED], counts[OUTCOME_OK]);

    if (interrupted)
        raise(interrupted);
    JSON_SET(json, "ok", (bool)!counts[OUTCOME_FAILED]);
    JSON_SET(json, "checks", tally->checks);
    if (options->json)
        print_json(ctx, json);
    if (counts[OUTCOME_FAILED])
        return FAILED(ctx, "%s", summary);
    terminal_note(ctx, "%s", summary);
    return NULL;
}

static const struct problem *open_locally(struct exam *exam)
{
    const char *path = exam->options->config;

    if (exam->options->url || exam->options->key_file)
        return USAGE(exam, "Give --config on the server, or --url and a key from elsewhere.");
    if (access(path, R_OK) != 0)
        return USAGE(exam,
                     "Cannot read %s. On the server, run this as root, after `saferoom init`. From "
                     "elsewhere, give --url and an admin key.",
                     path);
    exam->remote = NEW(exam, struct remote);
    return client_open(exam, exam->options, &exam->remote->client);
}

static const struct problem *run(const void *ctx, const struct options *options)
{
    bool names_config = options->config != config_default_path();
    bool is_local = names_config || !(options->url || from_environment("SAFEROOM_URL"));
    struct exam *exam = NEW(ctx, struct exam);
    struct tally tally = {.checks = json_array(ctx)};

    if (options->arguments.count)
        return USAGE(ctx, "`saferoom doctor` takes only options. See its --help.");
    exam->options = options;
    TRY(is_local ? open_locally(exam) : remote_open(exam, options, &exam->remote));
    exam->remote->project =
        CONCAT(exam, "saferoom-doctor-", hex_encode(exam, random_bytes(exam, 8)));
    catch_interruptions(exam->remote->client);
    run_checks(exam, is_local, &tally);
    return conclude(ctx, options, &tally);
}

const struct command command_doctor = {
    "doctor",
    "Check a live install, and say how to fix what is wrong",
    "Usage: saferoom doctor [OPTION]...\n"
    "       saferoom doctor --url URL [OPTION]...\n\n"
    "Tries both hosts as a user would, in a project of its own that it then deletes.\n"
    "On the server, run it as root, and it makes itself a key. From elsewhere it needs an admin\n"
    "key, and cannot see the files' permissions or call the model.\n"
    "Exits with 3 if a check fails, and with 0 if there are only warnings.\n\n"
    "  --address HOST   connect there for https, whatever DNS says, as to get behind a CDN\n"
    "  --config FILE    by default $SAFEROOM_CONFIG, or " DEFAULT_CONFIG_PATH "\n" REMOTE_HELP,
    "config address " REMOTE_OPTIONS,
    run,
};
