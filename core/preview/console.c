#include "core/preview/console.h"

#include <inttypes.h>

#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/preview/events.h"
#include "core/rates.h"
#include "core/signals.h"
#include "sql/store.h"

enum {
    LINES_KEPT = 500,
    REVS_WITH_FIRST_ERROR_KEPT = 20
};

#define ENTRY_COLUMNS(e)                                                                           \
    OUT(&(e)->seq, &(e)->rev, &(e)->level, &(e)->text, &(e)->source, &(e)->line, &(e)->column,     \
        &(e)->count)

static const char *outcomes[] = {"ready", "hung", "stopped"};

static const char *digest_of(const void *ctx, const struct entry *entry)
{
    return sha256_hex(ctx, bytes_of(text_format(ctx, "%s %" PRId64 " %" PRId64 " %s\n%s",
                                                entry->level, entry->line, entry->column,
                                                entry->source ? entry->source : "", entry->text)));
}

static void add_line(struct scope *scope, struct port *port, int64_t rev, const struct entry *entry,
                     const char *digest, bool borrowed, bool may_repeat_last)
{
    bool is_problem = text_equal(entry->level, "error") || text_equal(entry->level, "warn");

    if (borrowed &&
        (!is_problem ||
         store_get(scope, Q_console_has, IN(port->project_id, port->number, rev, digest), NULL)))
        return;

    int64_t seq = ++port->last_line;

    if (!(is_problem || may_repeat_last) ||
        !store_run(scope, Q_console_fold,
                   IN(port->project_id, port->number, rev, digest, seq, entry->count)))
        store_run(scope, Q_console_insert,
                  IN(port->project_id, port->number, rev, digest, seq, entry->count, entry->level,
                     entry->text, entry->source, entry->line, entry->column, borrowed));
}

static void trim(struct scope *scope, struct port *port)
{
    int64_t count = 0;
    int64_t seq;

    store_get(scope, Q_console_count, IN(port->project_id, port->number), OUT(&count));
    if (count <= LINES_KEPT)
        return;

    struct rows *dropped =
        store_rows(scope, Q_console_trim,
                   IN(port->project_id, port->number, port->rev - REVS_WITH_FIRST_ERROR_KEPT,
                      count - LINES_KEPT));

    while (rows_next(dropped, OUT(&seq)))
        if (seq > port->dropped_line)
            port->dropped_line = seq;
}

static const struct problem *record(struct scope *scope, const struct console_report *report,
                                    const char **digests)
{
    struct project project;
    struct port port;
    const char *speaker = NULL;
    const char *outcome = NULL;

    TRY(project_get(scope, report->project, &project));
    TRY(port_get(scope, project.id, report->port, &port));
    if (report->rev < 1 || report->rev > port.rev)
        return problem_new(scope, PROBLEM_NOT_FOUND, "rev_not_found",
                           "The port has not published rev %" PRId64 ".", report->rev);
    if (report->client)
        store_get(scope, Q_console_elect_speaker,
                  IN(project.id, port.number, report->rev, report->client, scope->now),
                  OUT(&speaker, &outcome));

    bool borrowed = speaker && !text_equal(speaker, report->client);

    for (size_t i = 0; i < report->entries.count; i++)
        add_line(scope, &port, report->rev, &report->entries.items[i], digests[i], borrowed,
                 i == 0 || text_equal(digests[i], digests[i - 1]));
    trim(scope, &port);
    store_run(scope, Q_console_set_counters,
              IN(project.id, port.number, port.last_line, port.dropped_line));
    if (report->outcome && !(borrowed && outcome)) {
        store_run(scope, Q_rev_set_outcome,
                  IN(project.id, port.number, report->rev, report->outcome, report->load_ms));
        signal_raise_on_commit(scope, topic_of_reports(project.id));
    }
    return NULL;
}

const struct problem *console_record(struct scope *scope, const struct console_report *report)
{
    const char **digests = NEW_ARRAY(scope, const char *, report->entries.count);

    if (report->outcome &&
        !texts_contain((struct texts){outcomes, COUNT(outcomes)}, report->outcome))
        return problem_new(scope, PROBLEM_INVALID, "invalid_field",
                           "\"state\" must be ready, hung or stopped.");
    TRY(rate_spend(scope, RATE_CONSOLE, report->project, (int64_t)report->entries.count));
    for (size_t i = 0; i < report->entries.count; i++)
        digests[i] = digest_of(scope, &report->entries.items[i]);
    TRY(store_begin_unsynced(scope));
    return store_end(scope, record(scope, report, digests));
}

static struct entries entries_of(struct scope *scope, enum query query, const struct port *port,
                                 int64_t bound)
{
    struct rows *rows = store_rows(scope, query, IN(port->project_id, port->number, bound));
    struct entries entries = {0};
    struct entry entry;

    while (rows_next(rows, ENTRY_COLUMNS(&entry)))
        APPEND(scope, entries.items, entries.count, entry);
    return entries;
}

struct entries console_since(struct scope *scope, const struct port *port, int64_t since)
{
    return entries_of(scope, Q_console_since, port, since);
}

struct entries console_of_rev(struct scope *scope, const struct port *port)
{
    return entries_of(scope, Q_console_of_rev, port, port->rev);
}

bool console_first_error(struct scope *scope, const struct port *port, struct entry *entry)
{
    return store_get(scope, Q_console_first_error, IN(port->project_id, port->number, port->rev),
                     ENTRY_COLUMNS(entry));
}
