#include "core/expiry.h"

#include "core/base/clock.h"

enum {
    LONGEST_MS = 3000
};

struct statement {
    enum query query;
    const struct sql_in *in;
};

const struct problem *expiry_repeat(struct scope *scope, expiry_step *step, const void *argument)
{
    for (int64_t deadline = clock_steady() + LONGEST_MS;;) {
        TRY(store_begin_unsynced(scope));

        bool worked = step(scope, argument);

        TRY(store_end(scope, NULL));
        if (!worked || clock_steady() > deadline)
            return NULL;
        store_give_way(scope);
    }
}

static bool run_statement(struct scope *scope, const void *argument)
{
    const struct statement *statement = argument;

    return store_run(scope, statement->query, statement->in) > 0;
}

const struct problem *expiry_run(struct scope *scope, enum query query, const struct sql_in *in)
{
    return expiry_repeat(scope, run_statement, &(struct statement){query, in});
}
