#include <assert.h>

#include "core/base/memory.h"
#include "sql/connection.h"

struct rows {
    struct scope *scope;
    struct store *store;
    enum query query;
    sqlite3_stmt *statement; /* NULL once closed */
    bool interrupted;
};

static void note_failure(struct scope *scope, enum query query)
{
    struct problem *failure = NEW(scope, struct problem);

    *failure = *connection_problem(scope, connection_in_use(scope->store));
    failure->cause = CONCAT(failure, failure->cause, " The query was ", query_names[query], ".");
    scope->store_failure = failure;
}

static int close_rows(struct rows *rows)
{
    if (rows->statement) {
        sqlite3_reset(rows->statement);
        rows->store->open_rows[rows->query] = NULL;
        rows->statement = NULL;
    }
    return 0;
}

static void interrupt(struct rows *rows)
{
    if (rows) {
        rows->interrupted = true;
        close_rows(rows);
    }
}

void connection_close_rows(struct store *store)
{
    for (size_t i = 0; i < QUERY_COUNT; i++)
        interrupt(store->open_rows[i]);
}

static int bind_value(sqlite3_stmt *statement, int index, const struct sql_in *in)
{
    switch (in->type) {
    case SQL_REAL:
        return sqlite3_bind_double(statement, index, in->real);
    case SQL_TEXT:
        return sqlite3_bind_text(statement, index, in->text, -1, SQLITE_STATIC);
    case SQL_BLOB:
        return sqlite3_bind_blob64(statement, index, in->blob.data, in->blob.length, SQLITE_STATIC);
    default:
        return sqlite3_bind_int64(statement, index, in->integer);
    }
}

/* Returns the kept statement with `in` bound, or NULL after a failure. */
static sqlite3_stmt *start(struct scope *scope, enum query query, const struct sql_in *in)
{
    struct store *store = connection_in_use(scope->store);
    sqlite3_stmt **statement = &store->statements[query];
    int status = SQLITE_OK;
    int bound = 0;

    if (scope->store_failure)
        return NULL;
    interrupt(store->open_rows[query]);
    if (!*statement)
        status = sqlite3_prepare_v3(store->db, query_texts[query], -1, SQLITE_PREPARE_PERSISTENT,
                                    statement, NULL);
    for (; status == SQLITE_OK && in && in->type != SQL_END; in++)
        status = bind_value(*statement, ++bound, in);
    if (status != SQLITE_OK) {
        note_failure(scope, query);
        return NULL;
    }
    assert(bound == sqlite3_bind_parameter_count(*statement));
    assert(scope->store->writing || sqlite3_stmt_readonly(*statement));
    return *statement;
}

static struct bytes read_bytes(const void *ctx, sqlite3_stmt *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_NULL)
        return (struct bytes){0};

    const char *data = sqlite3_column_blob(statement, column);
    size_t length = (size_t)sqlite3_column_bytes(statement, column);

    return (struct bytes){text_copy(ctx, data, length), length};
}

static void read_row(const void *ctx, sqlite3_stmt *statement, const struct sql_out *out)
{
    for (int column = 0; out && out->type != SQL_END; out++, column++) {
        assert(column < sqlite3_column_count(statement));
        if (out->type == SQL_INTEGER)
            *(int64_t *)out->target = sqlite3_column_int64(statement, column);
        else if (out->type == SQL_BOOLEAN)
            *(bool *)out->target = sqlite3_column_int(statement, column) != 0;
        else if (out->type == SQL_REAL)
            *(double *)out->target = sqlite3_column_double(statement, column);
        else if (out->type == SQL_TEXT)
            *(const char **)out->target = read_bytes(ctx, statement, column).data;
        else
            *(struct bytes *)out->target = read_bytes(ctx, statement, column);
    }
}

static bool step(struct scope *scope, enum query query, const struct sql_out *out)
{
    sqlite3_stmt *statement = connection_in_use(scope->store)->statements[query];
    int status = sqlite3_step(statement);

    /* It can only happen before the first row. */
    for (int tries = 0; status == SQLITE_READONLY && connection_lost_race(scope->store, &tries);)
        status = sqlite3_step(statement);
    if (status == SQLITE_ROW)
        read_row(scope, statement, out);
    else if (status != SQLITE_DONE)
        note_failure(scope, query);
    return status == SQLITE_ROW;
}

bool store_get(struct scope *scope, enum query query, const struct sql_in *in,
               const struct sql_out *out)
{
    sqlite3_stmt *statement = start(scope, query, in);
    bool found = statement && step(scope, query, out);

    if (sqlite3_reset(statement) != SQLITE_OK && !scope->store_failure)
        note_failure(scope, query);
    return found;
}

int64_t store_run(struct scope *scope, enum query query, const struct sql_in *in)
{
    store_get(scope, query, in, NULL);
    return scope->store_failure ? 0 : sqlite3_changes64(connection_in_use(scope->store)->db);
}

struct rows *store_rows(struct scope *scope, enum query query, const struct sql_in *in)
{
    struct rows *rows = NEW(scope, struct rows);

    *rows = (struct rows){scope, connection_in_use(scope->store), query, start(scope, query, in),
                          false};
    if (rows->statement)
        rows->store->open_rows[query] = rows;
    talloc_set_destructor(rows, close_rows);
    return rows;
}

bool rows_next(struct rows *rows, const struct sql_out *out)
{
    assert(!rows->interrupted);
    if (rows->statement && !rows->scope->store_failure && step(rows->scope, rows->query, out))
        return true;
    close_rows(rows);
    return false;
}
