/* The programs and the worker, as GET /status tells of them. */
#include <inttypes.h>

#include "cli/doctor/exam.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/errors/times.h"
#include "core/operate/install.h"

#define FIX_WORKER_LOG "`journalctl -u saferoom-worker` has the cause."
#define LOW_DISK (INT64_C(1) << 30)

enum {
    /* Many times the rest between two sweeps. */
    STUCK_MINUTES = 10,
    LOAD_WAIT_MS = 20000,
};

static const char *const programs[] = {"api", "preview"};

static int64_t told(const struct exam *exam, const char *service, const char *name)
{
    return json_get_integer(json_get(exam->status, service), name, 0);
}

static bool is_so(const struct exam *exam, const char *service, const char *name)
{
    const struct json *flag = json_get(json_get(exam->status, service), name);

    return flag && flag->type == JSON_BOOLEAN && flag->boolean;
}

const struct finding *check_release(struct exam *exam)
{
    const char *running = reply_text(exam->status, "version");

    if (exam->config && !text_equal(running, PACKAGE_VERSION))
        return WARN(exam, FIX_RESTART,
                    "Release " PACKAGE_VERSION " is installed, but %s is running.", running);
    if (exam->config &&
        !text_equal(reply_text(exam->status, "preview_origin"), exam->config->preview_origin.text))
        return FAIL(exam, FIX_RESTART, "The API runs with older settings.");
    return PASS(exam, "Saferoom %s, under %s.", running, reply_text(exam->status, "web_server"));
}

const struct finding *check_worker(struct exam *exam)
{
    int64_t swept_at = 0;
    int64_t now = 0;

    if (!told(exam, "worker", "processes"))
        return FAIL(exam, "`systemctl enable --now saferoom-worker`. If it stops, " FIX_WORKER_LOG,
                    "No worker is running, so diagnoses wait, and nothing old is removed.");
    if (time_from_json(json_get(json_get(exam->status, "worker"), "swept_at"), &swept_at) &&
        time_from_json(json_get(exam->status, "time"), &now) &&
        now - swept_at > STUCK_MINUTES * MINUTE_MS)
        return FAIL(exam, "`systemctl restart saferoom-worker`. " FIX_WORKER_LOG,
                    "The worker has finished no sweep for %" PRId64 " minutes.",
                    (now - swept_at) / MINUTE_MS);
    return PASS(exam, "It is running.");
}

const struct finding *check_browser(struct exam *exam)
{
    const char *fix =
        "It needs chromium, bubblewrap and user namespaces, and must reach both hosts "
        "by name and trust their certificates. " FIX_WORKER_LOG;
    struct json *order = json_object(exam);
    const struct json *report = NULL;

    if (!is_so(exam, "browser", "enabled"))
        return SKIP(exam, "browser.enabled is off, so a page runs only while someone has it open.");
    JSON_SET(order, "dir", SAMPLE_FOLDER);
    JSON_SET(order, "wait_ms", LOAD_WAIT_MS);
    STEP(exam_call(exam, "PUT", "/ports/" SAMPLE_PORT, order, &report));
    if (!text_equal(reply_text(report, "state"), "ready") || reply_list(report, "errors").count)
        return FAIL(exam, fix, "The sample app did not run: %s",
                    texts_join(exam, text_split(exam, reply_text(report, "text"), "\n"), " "));
    return PASS(exam, "It ran the sample app.");
}

/* A program tells of itself only while it runs, and each has answered by now. */
static const struct finding *hear_programs(struct exam *exam)
{
    STEP(finding_of_problem(
        exam, remote_call(exam, exam->remote, CALL("GET", .path = "/status"), &exam->status),
        FIX_LOG));
    for (size_t i = 0; i < COUNT(programs); i++)
        if (!told(exam, programs[i], "processes"))
            return FAIL(exam, "`saferoom init` repairs the modes. " FIX_RESTART,
                        "The %s program answers, but has left no word in this install's cache.",
                        programs[i]);
    return NULL;
}

const struct finding *check_users(struct exam *exam)
{
    STEP(hear_programs(exam));
    for (size_t i = 0; i < COUNT(programs); i++) {
        if (!told(exam, programs[i], "uid"))
            return FAIL(exam, FIX_HOSTS, "The %s program runs as root.", programs[i]);
        if (is_so(exam, programs[i], "reads_model_key"))
            return FAIL(exam, "Give model.key_file to root, with mode 600, outside data_dir.",
                        "The %s program can read the model's key.", programs[i]);
    }

    int64_t api = told(exam, "api", "uid");
    int64_t preview = told(exam, "preview", "uid");

    if (api == preview)
        return WARN(exam, "Install the package, and leave server.user as " OWN_USER ". " FIX_HOSTS,
                    "Both programs run as user %" PRId64 ". Any other site's script that does too "
                    "can read the store.",
                    api);
    return PASS(exam, "The API runs as user %" PRId64 ", and previews as user %" PRId64 ".", api,
                preview);
}

const struct finding *check_landlock(struct exam *exam)
{
    STEP(hear_programs(exam));
    for (size_t i = 0; i < COUNT(programs); i++)
        if (!told(exam, programs[i], "landlock"))
            return WARN(exam,
                        "Boot Linux 5.13 or later, with landlock among those in "
                        "/sys/kernel/security/lsm. A container must allow its system calls.",
                        "The kernel gives the %s program no Landlock, so it can open any file that "
                        "its user can.",
                        programs[i]);
    return PASS(exam, "Version %" PRId64 " keeps both programs to their own files.",
                told(exam, "api", "landlock"));
}

const struct finding *check_disk(struct exam *exam)
{
    int64_t room = json_get_integer(exam->status, "disk_free", 0);
    const char *figures =
        text_format(exam, "%s is free, and the store takes %s.", text_of_size(exam, room),
                    text_of_size(exam, json_get_integer(exam->status, "store_size", 0)));

    if (room < LOW_DISK)
        return WARN(exam, "Free some space, or lower spool.size and the retention settings.",
                    "Only %s", figures);
    return PASS(exam, "%s", figures);
}
