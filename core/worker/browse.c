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

enum {
    LOOK_EVERY_MS = 250,
    IN_USE_MS = 3000, /* a page that was asked about this recently does not give way to another */
    LOADING_MS = 750, /* a page this new has the processor before a spare does */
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
    bool has_worked;
};

struct hall {
    struct worker *worker;
    struct seat *seats;
    struct seat *end;
    bool wants_spare; /* not after one has failed, until a browser has worked again */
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
        if (seat->sitting && seat->sitting->assigned &&
            seat->sitting->project_id == wish->project_id && seat->sitting->port == wish->port)
            return seat;
    return NULL;
}

static bool is_spare(const struct seat *seat)
{
    return seat->sitting && !seat->sitting->assigned && !seat->sitting->dismissed;
}

/* Returns the spare's seat, or else a free one. If there is none, starts to free the one that has
 * been idle longest. */
static struct seat *find_room(const struct hall *hall, int64_t now)
{
    struct seat *idlest = hall->seats;
    bool freeing = false;

    for (struct seat *seat = hall->seats; seat < hall->end; seat++)
        if (is_spare(seat))
            return seat;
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

static void start_browser(const struct hall *hall, struct seat *seat, bool as_spare)
{
    struct sitting *sitting = NEW(hall->seats, struct sitting);

    sitting->config = worker_config(hall->worker);
    sitting->launcher = worker_launcher(hall->worker);
    sitting->began_as_spare = as_spare;
    *seat = (struct seat){.sitting = sitting, .opened_at = clock_steady()};
    if (pthread_create(&seat->thread, NULL, sitting_run, sitting) != 0)
        abort();
}

static void take_seat(const struct hall *hall, struct seat *seat, const struct wish *wish)
{
    if (!seat->sitting)
        start_browser(hall, seat, false);

    struct sitting *sitting = seat->sitting;

    sitting->project_id = wish->project_id;
    sitting->project = CONCAT(sitting, wish->project);
    sitting->port = wish->port;
    sitting->assigned = true;
    seat->opened_at = clock_steady();
    seat->used_at = wish->used_at;
    seat->wished = true;
    signal_raise(sitting->config, TOPIC_BROWSER);
}

/* Starting Chromium is most of a first check's time, so one waits ready, if a seat is free. */
static void keep_spare(struct hall *hall)
{
    struct seat *free_seat = NULL;
    bool held_back = false;

    for (struct seat *seat = hall->seats; seat < hall->end; seat++) {
        if (!seat->sitting) {
            free_seat = seat;
            continue;
        }
        if (seat->sitting->opened && !seat->has_worked)
            hall->wants_spare = seat->has_worked = true;
        held_back = held_back || is_spare(seat) || clock_steady() - seat->opened_at < LOADING_MS;
    }
    if (hall->wants_spare && free_seat && !held_back) {
        hall->wants_spare = false;
        start_browser(hall, free_seat, true);
    }
}

static void dismiss_unwanted(struct hall *hall)
{
    int64_t born_before = clock_steady() - worker_config(hall->worker)->browser_life;

    for (struct seat *seat = hall->seats; seat < hall->end; seat++) {
        if (!seat->sitting)
            continue;
        /* A page's life is counted from when it opens, however long Chromium takes to start. */
        if (seat->wished && !seat->sitting->opened)
            seat->opened_at = clock_steady();
        if (seat->opened_at >= born_before && (seat->wished || is_spare(seat)))
            continue;
        hall->wants_spare = hall->wants_spare || is_spare(seat);
        dismiss(seat);
    }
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
    /* Further off than any head start, it is from before the clock was put back. */
    if (wish->due_at > scope->now && wish->due_at < scope->now + IN_USE_MS + HOSTS_HEAD_START_MS)
        return NULL;
    if (!store_get(scope, Q_browser_page_has_work, IN(wish->project_id, wish->port), NULL))
        return forget(scope, wish);
    if ((seat = find_room(hall, scope->now)))
        take_seat(hall, seat, wish);
    return NULL;
}

/* Lowers `next_at` to when the first wish that is not yet due will be. */
static const struct problem *look(struct scope *scope, struct hall *hall, int64_t *next_at)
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
    dismiss_unwanted(hall);
    keep_spare(hall);
    return store_outcome(scope, NULL);
}

static const struct problem *preside(const void *ctx, struct hall *hall)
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
        signal_wait(config, TOPIC_BROWSER, seen,
                    clock_sooner(next_at - clock_now(), LOOK_EVERY_MS));
    }
    return NULL;
}

void duty_browse(struct worker *worker)
{
    const struct config *config = worker_config(worker);
    struct hall hall = {worker, NEW_ARRAY(NULL, struct seat, config->browser_pages), NULL, true};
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
