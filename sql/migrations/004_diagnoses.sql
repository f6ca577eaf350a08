-- A day is the time at which it starts, in UTC.

CREATE TABLE runs (
    id              INTEGER PRIMARY KEY,
    status          TEXT NOT NULL DEFAULT 'queued',
    phase           TEXT,
    step            TEXT,
    attempt         INTEGER NOT NULL DEFAULT 0,
    subject_kind    TEXT NOT NULL,
    error_id        INTEGER NOT NULL, -- this and group_id are 0 for a window
    group_id        INTEGER NOT NULL,
    window_from     INTEGER NOT NULL,
    window_to       INTEGER NOT NULL,
    question        TEXT,
    retry_of        INTEGER,
    created_by      INTEGER NOT NULL,
    idempotency_key TEXT,
    order_sha256    TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    started_at      INTEGER,
    finished_at     INTEGER,
    deadline_at     INTEGER NOT NULL,
    wake_at         INTEGER NOT NULL DEFAULT 0, -- no step starts before this
    worker_id       INTEGER, -- the one worker that may write, while the run is running
    heartbeat_at    INTEGER,
    lease_until     INTEGER NOT NULL DEFAULT 0,
    in_flight       TEXT, -- the key of a model_request event that has no outcome yet
    reserved_day    INTEGER, -- this and the next two are for the call in flight
    reserved_input  INTEGER NOT NULL DEFAULT 0,
    reserved_output INTEGER NOT NULL DEFAULT 0,
    input_tokens    INTEGER NOT NULL DEFAULT 0,
    output_tokens   INTEGER NOT NULL DEFAULT 0,
    error_code      TEXT,
    error_message   TEXT,
    diagnosis       TEXT, -- a JSON object
    CHECK (status = 'running' OR (in_flight IS NULL AND worker_id IS NULL)),
    CHECK (in_flight IS NOT NULL OR reserved_input + reserved_output = 0),
    CHECK ((status = 'succeeded') = (diagnosis IS NOT NULL))
) STRICT;
CREATE INDEX runs_by_status ON runs (status, id);
CREATE INDEX runs_by_deadline ON runs (deadline_at) WHERE finished_at IS NULL;
CREATE INDEX runs_by_finish ON runs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX runs_by_group ON runs (group_id, created_at);
CREATE INDEX runs_by_original ON runs (retry_of) WHERE retry_of IS NOT NULL;
CREATE UNIQUE INDEX runs_by_idempotency_key ON runs (created_by, idempotency_key)
    WHERE idempotency_key IS NOT NULL;

-- The columns of struct run.
CREATE VIEW run_rows AS
SELECT id, status, phase, step, attempt, subject_kind, error_id, group_id, window_from, window_to,
       question, retry_of, created_at, started_at, finished_at, deadline_at, wake_at, heartbeat_at,
       in_flight, input_tokens, output_tokens, error_code, error_message, diagnosis
FROM runs;

CREATE TABLE run_events (
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    seq       INTEGER NOT NULL,
    key       TEXT NOT NULL,
    type      TEXT NOT NULL,
    step      TEXT,
    attempt   INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    duration  INTEGER NOT NULL,
    kept_from INTEGER, -- the run that took the step, if this one is a retry
    data      TEXT NOT NULL, -- a JSON object
    PRIMARY KEY (run_id, seq),
    UNIQUE (run_id, key)
) STRICT;

-- Reservations are not here but on the runs that hold them, so none can outlive its call.
CREATE TABLE budget_days (
    day       INTEGER PRIMARY KEY,
    used      INTEGER NOT NULL DEFAULT 0,
    raised_to INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE worker_sighting (seen_at INTEGER) STRICT;
INSERT INTO worker_sighting VALUES (NULL);
