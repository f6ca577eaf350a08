-- Levels are 0 debug, 1 info, 2 warning, 3 error and 4 fatal. A missing source or environment is ''.

CREATE TABLE error_state (
    stand_in_key BLOB NOT NULL,
    serial       INTEGER NOT NULL -- counts every error that was ever stored
) STRICT;
INSERT INTO error_state VALUES (randomblob(32), 0);

CREATE TABLE error_groups (
    id         INTEGER PRIMARY KEY,
    key        INTEGER NOT NULL UNIQUE, -- a hash of the fingerprint, the stack or the first shape
    grouped_by TEXT NOT NULL,
    family     INTEGER, -- for a template: a hash of what all that may join it have in common
    sketch     INTEGER, -- a bit for each word of the template
    joined     INTEGER NOT NULL DEFAULT 0, -- 1 once the template has taken a second shape
    template   TEXT,
    title      TEXT NOT NULL,
    source     TEXT NOT NULL,    -- of its first error
    level      INTEGER NOT NULL, -- the highest seen
    first_seen INTEGER NOT NULL,
    last_seen  INTEGER NOT NULL,
    seen       INTEGER NOT NULL DEFAULT 0,
    kept       INTEGER NOT NULL DEFAULT 0 -- those of `seen` that retention has not removed
) STRICT;
CREATE INDEX error_groups_by_family ON error_groups (family, joined, id, sketch)
WHERE family IS NOT NULL;

-- An id is the error's own time, shifted left by 20 bits, plus the low bits of its serial. So a
-- window of time is a range of ids, here and in error_search, and no two rows tie in a list.
CREATE TABLE errors (
    id          INTEGER PRIMARY KEY,
    group_id    INTEGER NOT NULL,
    level       INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    source      TEXT NOT NULL,
    environment TEXT NOT NULL,
    release     TEXT,
    trace_id    TEXT,
    message     TEXT NOT NULL,
    stack       TEXT,
    context     TEXT -- a JSON object
) STRICT;
CREATE INDEX errors_by_group ON errors (group_id);
CREATE INDEX errors_by_arrival ON errors (received_at);

-- `facets` holds one word for each value that a list can filter by, so that any mix of filters and
-- search words is one lookup. Removing a row takes the very texts that it was added with.
CREATE VIRTUAL TABLE error_search USING fts5(
    message, stack, context, facets,
    content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2'
);

-- How many errors came in each second, minute and hour. Counts outlast the rows of a flood.
CREATE TABLE error_counts (
    span        INTEGER NOT NULL,
    start       INTEGER NOT NULL,
    group_id    INTEGER NOT NULL,
    level       INTEGER NOT NULL,
    source      TEXT NOT NULL,
    environment TEXT NOT NULL,
    count       INTEGER NOT NULL,
    PRIMARY KEY (span, start, group_id, level, source, environment)
) STRICT, WITHOUT ROWID;

-- What each transaction stored of a request that had an Idempotency-Key.
CREATE TABLE error_receipts (
    key_id      INTEGER NOT NULL,
    name        TEXT NOT NULL,
    position    INTEGER NOT NULL, -- how many of the request's errors came before these
    body_sha256 TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    ids         BLOB NOT NULL,
    UNIQUE (key_id, name, position)
) STRICT;
CREATE INDEX error_receipts_by_age ON error_receipts (created_at);
