/* What the worker removes as time passes: spooled copies and staged content. */
#include "tests/unit/install.h"

#include <unistd.h>
#include <utime.h>

#include "core/base/clock.h"
#include "core/spool.h"
#include "core/writes.h"

enum {
    COPY_SIZE = 65536
};

static struct content write_file(struct scope *scope, int number)
{
    struct file_order order = {.project = "p", .path = text_format(scope, "%d", number)};
    struct bytes bytes = bytes_of(text_format(scope, "%0*d", COPY_SIZE, number));
    struct write_result result = {0};

    assert_succeeds(file_write(scope, &order, bytes, &result));
    return result.file.content;
}

static struct copy fetch(struct scope *scope, int number)
{
    struct content content = write_file(scope, number);
    struct copy copy = {0};

    assert_succeeds(spool_fetch(scope, &(struct rendition){.content = &content}, 0, &copy));
    return copy;
}

/* Spools a file of its own, as if it was last used `idle` seconds ago. */
static const char *idle_copy(struct scope *scope, int idle)
{
    const char *path =
        CONCAT(scope, spool_folder(scope, scope->config), "/", fetch(scope, idle).name);
    time_t then = scope->now / SECOND_MS - idle;

    assert_int_equal(utime(path, &(struct utimbuf){then, then}), 0);
    return path;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static void the_idlest_copies_go_until_the_spool_fits(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=160 KiB");
    const char *copies[] = {idle_copy(scope, 200), idle_copy(scope, 300), idle_copy(scope, 100)};

    assert_succeeds(spool_sweep(scope));
    assert_true(exists(copies[0]) && !exists(copies[1]) && exists(copies[2]));
}

static void a_copy_unused_for_an_hour_goes_anyway(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1 GiB");
    const char *copies[] = {idle_copy(scope, 3000), idle_copy(scope, 4000)};

    assert_succeeds(spool_sweep(scope));
    assert_true(exists(copies[0]) && !exists(copies[1]));
}

static void a_copy_just_handed_over_stays_however_full_the_spool(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    const char *copies[] = {idle_copy(scope, 4000), idle_copy(scope, 100)};

    fetch(scope, 4000);
    assert_succeeds(spool_sweep(scope));
    assert_true(exists(copies[0]) && !exists(copies[1]));
}

static void a_spool_that_cannot_be_written_still_gives_the_bytes(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1 GiB");
    const char *folder = spool_folder(scope, scope->config);

    disk_remove_tree(folder);
    assert_succeeds(disk_write(scope, folder, bytes_of("not a folder"), 0600));

    struct copy copy = fetch(scope, 1);

    assert_null(copy.name);
    assert_int_equal(copy.bytes.length, COPY_SIZE);
}

static void staged_content_outlasts_a_sweep_within_its_hour(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1 GiB");
    struct bytes bytes = bytes_of("staged");
    struct project project = {0};

    assert_succeeds(file_stage(scope, "p", sha256_hex(scope, bytes), bytes));
    assert_succeeds(content_sweep(scope));
    assert_succeeds(project_get(scope, "p", &project));
    assert_int_equal(project.bytes, bytes.length);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_idlest_copies_go_until_the_spool_fits),
        TEST(a_copy_unused_for_an_hour_goes_anyway),
        TEST(a_copy_just_handed_over_stays_however_full_the_spool),
        TEST(a_spool_that_cannot_be_written_still_gives_the_bytes),
        TEST(staged_content_outlasts_a_sweep_within_its_hour),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
