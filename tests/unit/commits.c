/* Threads that share commits, and reads that share a moment. */
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "core/signals.h"
#include "core/writes.h"
#include "sql/store.h"
#include "tests/unit/install.h"

enum {
    WRITERS = 6,
    WRITES = 40
};

struct writer {
    const struct config *config;
    const char *name;
    pthread_barrier_t *start;
    struct scope *scope;
    const char *codes[WRITES];
    bool seen_at_once[WRITES];
};

static struct scope *connect_to(const void *ctx, const struct config *config)
{
    struct scope *scope = scope_new(ctx, config, NULL);

    assert_succeeds(store_open(scope, config->data_dir, STORE_READ_WRITE, &scope->store));
    return scope;
}

static const char *path_of(const void *ctx, const struct writer *writer, int number)
{
    return text_format(ctx, "%s/%d", writer->name, number);
}

static bool holds(struct scope *scope, const char *path)
{
    struct project project;

    return !project_get(scope, "p", &project) &&
           file_find(scope, project.id, path, &(struct file){0});
}

static const struct problem *put(struct scope *scope, const char *path)
{
    return file_write(scope, &(struct file_order){.project = "p", .path = path}, bytes_of(path),
                      &(struct write_result){0});
}

/* Every third write is refused, but only after it has been made. */
static void *write_files(void *state)
{
    struct writer *writer = state;

    pthread_barrier_wait(writer->start);
    for (int i = 0; i < WRITES; i++) {
        struct scope *scope = scope_new(writer->scope, writer->config, writer->scope->store);
        const char *path = path_of(scope, writer, i);
        const struct problem *problem = store_begin(scope);

        if (!problem) {
            problem = put(scope, path);
            if (!problem && i % 3 == 1)
                problem = problem_new(scope, PROBLEM_CONFLICT, "refused", "Refused.");
            problem = store_end(scope, problem);
        }
        writer->codes[i] = problem ? problem->code : "";
        writer->seen_at_once[i] = holds(scope, path);
    }
    return NULL;
}

static struct writer *new_writers(struct scope *scope)
{
    struct writer *writers = NEW_ARRAY(scope, struct writer, WRITERS);

    for (int i = 0; i < WRITERS; i++)
        writers[i] = (struct writer){.config = scope->config,
                                     .name = text_format(scope, "writer-%d", i),
                                     .scope = connect_to(NULL, scope->config)};
    return writers;
}

static void run(struct writer *writers)
{
    pthread_t threads[WRITERS];
    pthread_barrier_t start;

    pthread_barrier_init(&start, NULL, WRITERS);
    for (int i = 0; i < WRITERS; i++) {
        writers[i].start = &start;
        assert_int_equal(pthread_create(&threads[i], NULL, write_files, &writers[i]), 0);
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
}

/* Checks that the store holds just what was acknowledged. Returns how many ended with `code`. */
static int count_ending(struct scope *scope, const struct writer *writers, const char *code)
{
    int count = 0;

    for (const struct writer *writer = writers; writer < writers + WRITERS; writer++) {
        for (int i = 0; i < WRITES; i++) {
            assert_int_equal(holds(scope, path_of(scope, writer, i)), !*writer->codes[i]);
            assert_int_equal(writer->seen_at_once[i], !*writer->codes[i]);
            count += text_equal(writer->codes[i], code);
        }
        talloc_free(writer->scope);
    }
    return count;
}

static void a_refused_write_takes_no_other_with_it(void **state)
{
    struct scope *scope = new_install(*state, "server.threads=8");
    struct writer *writers = new_writers(scope);

    run(writers);
    assert_int_equal(count_ending(scope, writers, ""), WRITERS * (WRITES - WRITES / 3));
}

static void a_failed_commit_fails_all_that_shared_it(void **state)
{
    struct scope *scope = new_install(*state, "server.threads=8");
    struct writer *writers = new_writers(scope);
    struct rlimit usual;
    struct stat log;

    assert_int_equal(stat(CONCAT(scope, scope->config->data_dir, "/saferoom.db-wal"), &log), 0);
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)log.st_size + 300000, usual.rlim_max});
    run(writers);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_in_range(count_ending(scope, writers, ""), 1, WRITERS * WRITES / 2);
}

static void a_held_moment_gives_way_to_a_watch_or_a_write(void **state)
{
    struct scope *scope = new_install(*state, "server.threads=8");
    struct scope *other = connect_to(scope, scope->config);

    store_hold_moment(scope);
    assert_false(holds(scope, "a"));
    assert_succeeds(put(other, "a"));
    assert_false(holds(scope, "a"));
    signal_watch(scope, 1);
    assert_true(holds(scope, "a"));
    assert_succeeds(put(other, "b"));
    assert_succeeds(put(scope, "c"));
    assert_true(holds(scope, "b") && holds(other, "c"));
    store_drop_moment(scope);
    assert_succeeds(store_outcome(scope, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_refused_write_takes_no_other_with_it),
        TEST(a_failed_commit_fails_all_that_shared_it),
        TEST(a_held_moment_gives_way_to_a_watch_or_a_write),
    };

    store_group_writes();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
