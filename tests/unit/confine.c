#include "tests/unit/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/disk.h"
#include "core/operate/confine.h"

/* What a confined process tries, from a folder that has a key, a data folder and its store. */
typedef int attempt(void);

static int open_tcp(void)
{
    return socket(AF_INET, SOCK_STREAM, 0);
}

static int open_udp(void)
{
    return socket(AF_INET6, SOCK_DGRAM, 0);
}

static int open_local_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM, 0);
}

static int run_program(void)
{
    return execl("/bin/true", "true", NULL);
}

static int read_key(void)
{
    return open("key", O_RDONLY);
}

static int read_key_by_link(void)
{
    return symlink("../../key", "data/own/key") ? 0 : open("data/own/key", O_RDONLY);
}

static int read_store(void)
{
    return open("data/store", O_RDONLY);
}

static int write_store(void)
{
    return open("data/store", O_WRONLY);
}

static int replace_store(void)
{
    return creat("data/own/new", 0600) < 0 ? 0 : rename("data/own/new", "data/store");
}

static int write_own_folder(void)
{
    return mkdir("data/own/a", 0700) || creat("data/own/b", 0600) < 0
               ? -1
               : link("data/own/b", "data/own/a/b");
}

enum {
    NO_LANDLOCK = 128,
    NOT_CONFINED = 127
};

/* The attempt's errno, or 0, with NO_LANDLOCK added on a kernel that lacks it. */
static int outcome_of(const void *ctx, attempt *try)
{
    char *folder = mkdtemp(CONCAT(ctx, "/tmp/saferoom-test-XXXXXX"));
    struct config config = {.data_dir = "data"};
    int64_t landlock;
    int status = 0;

    assert_succeeds(disk_make_folder(ctx, CONCAT(ctx, folder, "/data/own"), 0700));
    assert_succeeds(disk_write(ctx, CONCAT(ctx, folder, "/data/store"), bytes_of("rows"), 0600));
    assert_succeeds(disk_write(ctx, CONCAT(ctx, folder, "/key"), bytes_of("secret"), 0600));
    if (fork() == 0) {
        if (chdir(folder) != 0 || confine(ctx, &config, "data/own", &landlock))
            _exit(NOT_CONFINED);
        _exit((try() < 0 ? errno : 0) | (landlock ? 0 : NO_LANDLOCK));
    }
    wait(&status);
    disk_remove_tree(folder);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void no_socket_opens_and_no_program_starts(void **state)
{
    attempt *const attempts[] = {open_tcp, open_udp, open_local_socket, run_program};

    for (size_t i = 0; i < COUNT(attempts); i++)
        assert_int_equal(outcome_of(*state, attempts[i]) & ~NO_LANDLOCK, EPERM);
}

static void landlock_hides_other_files_and_guards_the_store(void **state)
{
    attempt *const attempts[] = {read_key, read_key_by_link, write_store, replace_store};
    int expected = outcome_of(*state, read_store) == NO_LANDLOCK ? NO_LANDLOCK : EACCES;

    for (size_t i = 0; i < COUNT(attempts); i++)
        assert_int_equal(outcome_of(*state, attempts[i]), expected);
}

static void the_store_can_be_read_and_the_own_folder_written(void **state)
{
    assert_int_equal(outcome_of(*state, read_store) & ~NO_LANDLOCK, 0);
    assert_int_equal(outcome_of(*state, write_own_folder) & ~NO_LANDLOCK, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(no_socket_opens_and_no_program_starts),
        TEST(landlock_hides_other_files_and_guards_the_store),
        TEST(the_store_can_be_read_and_the_own_folder_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
