/* For errors.bench.js: times one evidence call on a store, and prints the median in milliseconds.
 * Usage: evidence DATA_DIR FROM TO TOOL|opening ARGUMENTS */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/diagnosis/evidence.h"
#include "sql/store.h"

enum {
    ROUNDS = 5,
    BUDGET = 12000,
};

static double milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static const struct problem *measure(const void *ctx, char **argv)
{
    const struct json *arguments;
    const struct json *result;
    struct subject subject;
    struct store *store;
    double times[ROUNDS];

    TRY(store_open(ctx, argv[1], STORE_READ_ONLY, &store));

    struct scope *scope = scope_new(ctx, NULL, store);

    TRY(evidence_resolve(scope, &(struct subject_order){.from = argv[2], .to = argv[3]}, &subject));
    TRY(json_parse(scope, bytes_of(argv[5]), &arguments));
    for (size_t i = 0; i < ROUNDS; i++) {
        double started = milliseconds();

        TRY(text_equal(argv[4], "opening")
                ? evidence_opening(scope, &subject, BUDGET, &result)
                : evidence_run(scope, &subject, argv[4], arguments, BUDGET, &result));
        times[i] = milliseconds() - started;
    }
    qsort(times, ROUNDS, sizeof(*times), compare);
    printf("%.2f\n", times[ROUNDS / 2]);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return 2;
    crypto_start();

    void *ctx = must(talloc_new(NULL));
    const struct problem *problem = measure(ctx, argv);

    if (problem)
        problem_log(problem);
    talloc_free(ctx);
    return problem != NULL;
}
