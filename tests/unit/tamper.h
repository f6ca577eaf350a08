/* Looking into a store, and changing it, behind the product's back. */
#pragma once

#include "sql/connection.h"
#include "tests/unit/harness.h"

/* The first column of the first row, as text. */
static inline const char *ask(struct scope *scope, const char *sql)
{
    sqlite3_stmt *row = NULL;

    assert_int_equal(sqlite3_prepare_v2(scope->store->db, sql, -1, &row, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(row), SQLITE_ROW);

    const char *answer = CONCAT(scope, (const char *)sqlite3_column_text(row, 0));

    sqlite3_finalize(row);
    return answer;
}

static inline void tamper(const struct scope *scope, const char *sql)
{
    assert_int_equal(sqlite3_exec(scope->store->db, sql, NULL, NULL, NULL), SQLITE_OK);
}
