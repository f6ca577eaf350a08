/* libFuzzer's entry points. $FUZZ_TARGET names the target. $FUZZ_SECONDS limits the CPU time, where
 * libFuzzer's own limit would count waiting too. With $FUZZ_GROWTH set, each input is also
 * stretched, to see that time grows no faster than size. */
#include <signal.h>
#include <sodium.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/base/crypto.h"
#include "core/base/disk.h"
#include "core/errors/hash.h"
#include "core/operate/install.h"
#include "tests/fuzz/fuzz.h"

enum {
    SHORT_STRETCH = 4 << 10,
    LONG_STRETCH = 64 << 10,
    LONGEST_PIECE = 24,
    /* Linear work takes 16 times as long on the long stretch, and quadratic work 256 times. */
    MOST_SLOWDOWN = 64,
    NOTICEABLE_MICROSECONDS = 150000,
};

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const char *data, size_t length);

static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"envelopes", fuzz_envelopes}, {"json", fuzz_json},   {"links", fuzz_links},
    {"pages", fuzz_pages},         {"paths", fuzz_paths}, {"redaction", fuzz_redaction},
    {"replies", fuzz_replies},     {"views", fuzz_views},
};

static fuzz_target *target;
static bool checks_growth;
static struct scope *install;
static char folder[] = "/tmp/saferoom-fuzz-XXXXXX";

void property_broken(const char *file, int line, const char *property)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, property);
    abort();
}

size_t take_choice(struct bytes *input, size_t count)
{
    if (!input->length)
        return 0;
    input->length--;
    return (unsigned char)(*input->data++ - '0') % count;
}

bool same_bytes(struct bytes a, struct bytes b)
{
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

bool same_json(const void *ctx, const struct json *a, const struct json *b)
{
    return same_bytes(json_encode(ctx, a), json_encode(ctx, b));
}

bool is_text(const char *text)
{
    return !text || utf8_is_valid(bytes_of(text));
}

/* The same keys every time, so that an input that failed fails again. */
static void fill_predictably(void *bytes, size_t size)
{
    static unsigned char seed[randombytes_SEEDBYTES];

    sodium_increment(seed, sizeof(seed));
    randombytes_buf_deterministic(bytes, size, seed);
}

static randombytes_implementation predictable = {.buf = fill_predictably};

static void remove_install(void)
{
    talloc_free(install);
    disk_remove_tree(folder);
}

static void make_install(void)
{
    const char *settings[] = {"app_origin=https://app.example.com", "data_dir=.",
                              "preview_origin=https://example-preview.net"};

    install = scope_new(NULL, NULL, NULL);
    HOLDS(mkdtemp(folder));
    atexit(remove_install);
    HOLDS(!config_compose(install, CONCAT(install, folder, "/saferoom.conf"),
                          (struct texts){settings, COUNT(settings)}, &install->config,
                          &(struct bytes){0}));
    HOLDS(!install_prepare(install));
}

/* libFuzzer ends in good order on SIGUSR1. */
static void stop_after(int64_t seconds)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    timer_t timer;

    HOLDS(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
    HOLDS(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL) == 0);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    const char *limit = getenv("FUZZ_SECONDS");
    int64_t seconds;

    (void)count;
    (void)arguments;
    for (size_t i = 0; i < COUNT(targets); i++)
        if (text_equal(targets[i].name, getenv("FUZZ_TARGET")))
            target = targets[i].run;
    if (!target) {
        fputs("Set FUZZ_TARGET to the name of a folder in tests/fuzz/seeds.\n", stderr);
        exit(2);
    }
    checks_growth = getenv("FUZZ_GROWTH");
    if (limit && text_to_integer(limit, &seconds))
        stop_after(seconds);
    randombytes_set_implementation(&predictable);
    sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, 1, NULL);
    crypto_start();
    make_install();
    return 0;
}

static void run(struct bytes input)
{
    struct scope *scope = scope_new(NULL, install->config, install->store);

    scope->now = INT64_C(1800000000000);
    target(scope, input);
    talloc_free(scope);
}

/* Repeats one piece of the input, chosen by its hash, up to `size`. Returns the CPU time. */
static clock_t time_stretched(struct bytes input, size_t size)
{
    size_t hash = (size_t)hash_bytes(0, input);
    size_t start = hash % input.length, left = input.length - start;
    size_t length = 1 + (hash >> 32) % (left < LONGEST_PIECE ? left : LONGEST_PIECE);
    struct buffer stretched = {0};

    buffer_add(&stretched, input.data, start);
    while (stretched.length < size)
        buffer_add(&stretched, input.data + start, length);
    buffer_add(&stretched, input.data + start, left);

    clock_t before = clock();

    run(buffer_bytes(&stretched));
    talloc_free(stretched.data);
    return clock() - before;
}

static bool grows_too_fast(struct bytes input)
{
    clock_t long_time = time_stretched(input, LONG_STRETCH);

    return long_time > NOTICEABLE_MICROSECONDS &&
           long_time > MOST_SLOWDOWN * time_stretched(input, SHORT_STRETCH);
}

int LLVMFuzzerTestOneInput(const char *data, size_t length)
{
    struct bytes input = {data, length};

    run(input);
    /* Twice, since one slow run may be the machine's doing. */
    if (checks_growth && length && grows_too_fast(input))
        HOLDS(!grows_too_fast(input));
    return 0;
}
