/* Decides which previews the unattended browser has open. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/browser/sitting.h"
#include "core/preview/unattended.h"
#include "core/signals.h"
#include "core/worker/worker.h"
#include "sql/store.h"

/* The second: a page that was asked about this recently does not give way to another. */
enum {
    LOOK_EVERY_MS = 250,
    IN_USE_MS = 3000
};

struct wish {
    int64_t project_id;
    const char *project;
    int64_t port;
    int64_t due_at;
    int64_t used_at;
};

struct seat {
    struct sitting *sitting; /* NULL if the seat is free */
    pthread_t thread;
    int64_t opened_at;
    int64_t used_at;
    bool wished;
};

struct hall {
    struct worker *worker;
    struct seat *seats;
    struct seat *end;
};

static void dismiss(struct seat *seat)
{
    if (!atomic_exchange(&seat->sitting->dismissed, true))
        signal_raise(seat->sitting->config, TOPIC_BROWSER);
}

static void vacate(struct seat *seat)
{
    pthread_join(seat->thread, NULL);
    TALLOC_FREE(seat->sitting);
}

static struct seat *seat_of(const struct hall *hall, const struct wish *wish)
{
    for (struct seat *seat = hall->seats; seat < hall->end; seat++)
        if (seat->sitting && seat->sitting->project_id == wish->project_id &&
            seat->sitting->port == wish->port)
            return seat;
    return NULL;
}

/* Returns a free seat. If there is none, starts to free the one that has been idle longest. */
static struct seat *find_room(const struct hall *hall, int64_t now)
{
    struct seat *idlest = hall->seats;
    bool freeing = false;

    for (struct seat *seat = hall->seats; seat < hall->end; seat++) {
        if (!seat->sitting)
            return seat;
        freeing = freeing || seat->sitting->dismissed;
        if (seat->used_at < idlest->used_at)
            idlest = seat;
    }
    if (!freeing && now - idlest->used_at > IN_USE_MS &&
        clock_steady() - idlest->opened_at > IN_USE_MS)
        dismiss(idlest);
    return NULL;
}

static void take_seat(const struct hall *hall, struct seat *seat, const struct wish *wish)
{
    struct sitting *sitting = NEW(hall->seats, struct sitting);

    sitting->config = worker_config(hall->worker);
    sitting->launcher = worker_launcher(hall->worker);
    sitting->project_id = wish->project_id;
    sitting->project = CONCAT(sitting, wish->project);
    sitting->port = wish->port;
    *seat = (struct seat){
        .sitting = sitting, .opened_at = clock_steady(), .used_at = wish->used_at, .wished = true};
    if (pthread_create(&seat->thread, NULL, sitting_run, sitting) != 0)
        abort();
}

static const struct problem *forget(struct scope *scope, const struct wish *wish)
{
    TRY(store_begin_unsynced(scope));
    store_run(scope, Q_browser_page_delete, IN(wish->project_id, wish->port, wish->used_at));
    return store_end(scope, NULL);
}

static const struct problem *grant(struct scope *scope, const struct hall *hall,
                                   const struct wish *wish)
{
    struct seat *seat = seat_of(hall, wish);

    if (llabs(scope->now - wish->used_at) > scope->config->browser_idle)
        return forget(scope, wish);
    if (seat) {
        seat->wished = true;
        seat->used_at = wish->used_at;
        return NULL;
    }
    if (wish->due_at > scope->now)
        return NULL;
    if (!store_get(scope, Q_browser_page_has_work, IN(wish->project_id, wish->port), NULL))
        return forget(scope, wish);
    if ((seat = find_room(hall, scope->now)))
        take_seat(hall, seat, wish);
    return NULL;
}

/* Lowers `next_at` to when the first wish that is not yet due will be. */
static const struct problem *look(struct scope *scope, const struct hall *hall, int64_t *next_at)
{
    struct wish *wishes = NULL;
    size_t count = 0;

    /* Before the wishes are read, since a sitting that has failed has withdrawn its own. */
    for (struct seat *seat = hall->seats; seat < hall->end; seat++) {
        seat->wished = false;
        if (seat->sitting && seat->sitting->over)
            vacate(seat);
    }

    struct rows *rows = store_rows(scope, Q_browser_page_list, NULL);

    for (struct wish wish; rows_next(
             rows, OUT(&wish.project_id, &wish.project, &wish.port, &wish.due_at, &wish.used_at));)
        APPEND(scope, wishes, count, wish);
    for (size_t i = 0; i < count; i++) {
        TRY(grant(scope, hall, &wishes[i]));
        if (wishes[i].due_at > scope->now && wishes[i].due_at < *next_at)
            *next_at = wishes[i].due_at;
    }
    for (struct seat *seat = hall->seats; seat < hall->end; seat++)
        if (seat->sitting &&
            (!seat->wished || clock_steady() - seat->opened_at > scope->config->browser_life))
            dismiss(seat);
    return store_outcome(scope, NULL);
}

static const struct problem *preside(const void *ctx, const struct hall *hall)
{
    const struct config *config = worker_config(hall->worker);
    struct store *store;

    TRY(store_open(ctx, config->data_dir, STORE_READ_WRITE, &store));
    while (!worker_is_stopping(hall->worker)) {
        uint32_t seen = signal_read(config, TOPIC_BROWSER);
        struct scope *scope = scope_new(ctx, config, store);
        int64_t next_at = scope->now + LOOK_EVERY_MS;

        TRY(look(scope, hall, &next_at));
        talloc_free(scope);
        signal_wait(config, TOPIC_BROWSER, seen, next_at - clock_now());
    }
    return NULL;
}

void duty_browse(struct worker *worker)
{
    const struct config *config = worker_config(worker);
    struct hall hall = {worker, NEW_ARRAY(NULL, struct seat, config->browser_pages), NULL};
    int duty = -1;

    hall.end = hall.seats + config->browser_pages;
    do {
        struct scope *scope = scope_new(NULL, config, NULL);

        if (duty < 0 && config->browser_enabled)
            duty = unattended_take_duty(scope);

        const struct problem *problem = duty < 0 ? NULL : preside(scope, &hall);

        if (problem)
            problem_log(problem);
        talloc_free(scope);
    } while (worker_rest(worker, SECOND_MS));
    if (duty >= 0)
        close(duty);
    for (struct seat *seat = hall.seats; seat < hall.end; seat++)
        if (seat->sitting)
            dismiss(seat);
    for (struct seat *seat = hall.seats; seat < hall.end; seat++)
        if (seat->sitting)
            vacate(seat);
    talloc_free(hall.seats);
}
