/* What can be seen only on the server itself: its settings, its files and its store. */
#include <dirent.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>

#include "cli/doctor/exam.h"
#include "core/base/escape.h"
#include "core/base/memory.h"
#include "core/diagnosis/model.h"
#include "core/operate/install.h"
#include "core/spool.h"

enum {
    KEY_SECONDS = 900
};

const struct finding *check_settings(struct exam *exam)
{
    STEP(finding_of_problem(
        exam, command_load_config(exam, exam->options, &exam->config),
        "Correct the file. Until then, the programs answer 503 once restarted."));
    exam->remote->origin = exam->config->app_origin;
    /* Before root is left, as in the worker. */
    exam->model_problem = model_load(exam, exam->config, &exam->model);
    return PASS(exam, "%s is valid.", exam->config->path);
}

/* `what` says what the `forbidden` bits allow. What is not there lets nobody in. */
static const struct finding *forbid(struct exam *exam, const char *path, mode_t forbidden,
                                    const char *what)
{
    struct stat status;

    if (stat(path, &status) != 0 || !(status.st_mode & forbidden))
        return NULL;
    return FAIL(exam,
                text_format(exam, "chmod %o %s", status.st_mode & ALLPERMS & ~forbidden,
                            shell_quote(exam, path)),
                "%s has mode %o, so %s.", path, status.st_mode & ALLPERMS, what);
}

/* Others may pass through the data folder, on their way to the spool. */
static const struct finding *check_data_files(struct exam *exam)
{
    const char *folder = exam->config->data_dir;
    const struct finding *finding = NULL;
    DIR *listing = opendir(folder);

    if (!listing)
        return NULL;
    for (const struct dirent *entry; !finding && (entry = readdir(listing));)
        if (!text_equal(entry->d_name, ".."))
            finding = forbid(exam, CONCAT(exam, folder, "/", entry->d_name),
                             entry->d_type == DT_SOCK ? S_IWOTH : S_IROTH | S_IWOTH,
                             "other users can read or change it");
    closedir(listing);
    return finding;
}

static const struct finding *check_preview_rights(struct exam *exam)
{
    static const char *const names[] = {"", "/saferoom.db", "/saferoom.db-wal", "/saferoom.db-shm"};

    for (size_t i = 0; i < COUNT(names); i++)
        STEP(forbid(exam, CONCAT(exam, exam->config->data_dir, names[i]), S_IWGRP,
                    "the preview program's user can change the store"));
    return NULL;
}

static const struct finding *check_group(struct exam *exam)
{
    const struct group *group = getgrnam(OWN_USER);

    for (char *const *member = group ? group->gr_mem : NULL; member && *member; member++)
        if (!text_equal(*member, OWN_USER) && !text_equal(*member, OWN_PREVIEW_USER))
            return FAIL(exam, text_format(exam, "deluser %s " OWN_USER, shell_quote(exam, *member)),
                        "%s is in the group " OWN_USER ", and so can read the store.", *member);
    return NULL;
}

static const struct finding *check_model_key(struct exam *exam)
{
    const char *path = exam->config->model_key_file;
    const struct passwd *user = getpwnam(exam->config->server_user);
    struct stat status;

    if (!*path || stat(path, &status) != 0)
        return NULL;
    STEP(forbid(exam, path, S_IRWXO | (status.st_gid ? S_IRWXG : 0),
                "other users can read the model's key"));
    if (user && status.st_uid == user->pw_uid && install_has_own_users(exam->config))
        return FAIL(exam, CONCAT(exam, "chown root: ", shell_quote(exam, path)),
                    "%s belongs to the API's user, which must not read the model's key.", path);
    return NULL;
}

const struct finding *check_permissions(struct exam *exam)
{
    const struct config *config = exam->config;
    struct stat data;

    if (stat(config->data_dir, &data) != 0)
        return finding_of_problem(exam, problem_from_errno(exam, "read", config->data_dir),
                                  "Run `saferoom init`, and then this, as root.");
    STEP(forbid(exam, config->path, S_IWOTH, "other users can change the settings"));
    STEP(check_model_key(exam));
    if (data.st_mode & (S_IRWXG | S_IRWXO)) {
        STEP(check_data_files(exam));
        STEP(check_preview_rights(exam));
        STEP(forbid(exam, spool_folder(exam, config), S_IROTH | S_IWOTH,
                    "other users can list or change the spool"));
    }
    if (install_has_own_users(config))
        STEP(check_group(exam));
    return PASS(exam, "The store, the spool's list and the model's key are closed to other users.");
}

const struct finding *check_store(struct exam *exam)
{
    struct key_order order = {.role = "admin", .name = "saferoom doctor", .ttl = KEY_SECONDS};
    const char *fix =
        "As root, `saferoom init` makes or migrates the store, and repairs its modes.";
    struct key key;

    STEP(finding_of_problem(exam, command_open(exam, exam->options, &exam->scope), fix));
    STEP(finding_of_problem(exam, key_create(exam->scope, &order, &key), fix));
    exam->key = key;
    exam->remote->key = key.secret;
    return PASS(exam, "The store in %s can be written.", exam->config->data_dir);
}
