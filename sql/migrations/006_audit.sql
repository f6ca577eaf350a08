-- Nothing here is a foreign key: an entry outlives what it names.
CREATE TABLE audit (
    id             INTEGER PRIMARY KEY,
    at             INTEGER NOT NULL,
    action         TEXT NOT NULL,
    key_id         INTEGER, -- who acted: a key, as it then was, or else a user of the server
    key_role       TEXT,
    key_name       TEXT,
    user_name      TEXT,
    client_address TEXT,
    request_id     TEXT,
    project        TEXT,
    subject_id     INTEGER,
    details        TEXT -- a JSON object
) STRICT;
CREATE INDEX audit_by_action ON audit (action, id);
CREATE INDEX audit_by_age ON audit (at);
