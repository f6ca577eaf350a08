-- A secret that stands for a key in a browser: the cookie of a signed-in person, or the code of a
-- link that is traded for one.
CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY,
    sha256     TEXT NOT NULL UNIQUE,
    key_id     INTEGER NOT NULL REFERENCES keys ON DELETE CASCADE,
    is_link    INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_key ON sessions (key_id);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);
