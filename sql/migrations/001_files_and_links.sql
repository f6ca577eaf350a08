-- Times are milliseconds since the Unix epoch. Hashes are SHA-256 in lower-case hex.
-- A column that holds one of a few words has no CHECK, so that a new word needs no migration.

CREATE TABLE keys (
    id         INTEGER PRIMARY KEY,
    sha256     TEXT NOT NULL UNIQUE,
    role       TEXT NOT NULL,
    name       TEXT,
    projects   TEXT NOT NULL, -- patterns, with spaces between
    parent_id  INTEGER REFERENCES keys ON DELETE CASCADE, -- the key that made a viewer token
    session_id INTEGER REFERENCES sessions ON DELETE CASCADE, -- and its sign-in, if it had one
    created_at INTEGER NOT NULL,
    expires_at INTEGER
) STRICT;
CREATE INDEX keys_by_parent ON keys (parent_id, id);
CREATE INDEX keys_by_session ON keys (session_id) WHERE session_id IS NOT NULL;
CREATE INDEX keys_by_expiry ON keys (expires_at) WHERE expires_at IS NOT NULL;

-- Kept for good, so that restoring a backup of any age brings none back. Not for viewer tokens.
CREATE TABLE revoked_keys (id INTEGER PRIMARY KEY) STRICT;

CREATE TABLE projects (
    id           INTEGER PRIMARY KEY,
    name         TEXT UNIQUE, -- NULL once deleted, while its content is being erased
    created_at   INTEGER NOT NULL,
    last_change  INTEGER NOT NULL DEFAULT 0, -- counts the project's history
    files        INTEGER NOT NULL DEFAULT 0, -- this and the next two are kept by triggers
    old_versions INTEGER NOT NULL DEFAULT 0,
    bytes        INTEGER NOT NULL DEFAULT 0
) STRICT;

-- One row: the bytes of all projects.
CREATE TABLE totals (bytes INTEGER NOT NULL) STRICT;
INSERT INTO totals VALUES (0);

-- Projects never share content, so that one cannot learn what another holds.
CREATE TABLE contents (
    id           INTEGER PRIMARY KEY,
    project_id   INTEGER NOT NULL REFERENCES projects,
    sha256       TEXT NOT NULL,
    size         INTEGER NOT NULL,
    is_utf8      INTEGER NOT NULL,
    holds_key    INTEGER NOT NULL, -- a private key, which no preview serves
    staged_until INTEGER, -- kept until then, though no version uses it
    UNIQUE (project_id, sha256)
) STRICT;
CREATE INDEX contents_staged ON contents (staged_until) WHERE staged_until IS NOT NULL;

-- Apart from `contents`, so that reading sizes and hashes touches few pages.
CREATE TABLE content_bytes (
    content_id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
    data       BLOB NOT NULL
) STRICT;

-- A version is the file from change `since_change` up to, but not at, `until_change`.
CREATE TABLE versions (
    id           INTEGER PRIMARY KEY,
    project_id   INTEGER NOT NULL REFERENCES projects,
    path         TEXT NOT NULL,
    version      INTEGER NOT NULL,
    content_id   INTEGER REFERENCES contents, -- NULL once erased; the row keeps its number in use
    created_at   INTEGER NOT NULL,
    since_change INTEGER NOT NULL,
    until_change INTEGER,
    replaced_at  INTEGER,
    deleted      INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project_id, path, version)
) STRICT;
CREATE UNIQUE INDEX versions_current ON versions (project_id, path) WHERE until_change IS NULL;
CREATE INDEX versions_old ON versions (project_id, until_change) WHERE until_change IS NOT NULL;
CREATE INDEX versions_by_age ON versions (replaced_at)
    WHERE replaced_at IS NOT NULL AND content_id IS NOT NULL;
CREATE INDEX versions_to_erase ON versions (project_id) WHERE deleted = 1 AND content_id IS NOT NULL;
CREATE INDEX versions_by_content ON versions (content_id);

CREATE TRIGGER content_added AFTER INSERT ON contents BEGIN
    UPDATE projects SET bytes = bytes + new.size WHERE id = new.project_id;
    UPDATE totals SET bytes = bytes + new.size;
END;
CREATE TRIGGER content_removed AFTER DELETE ON contents BEGIN
    UPDATE projects SET bytes = bytes - old.size WHERE id = old.project_id;
    UPDATE totals SET bytes = bytes - old.size;
END;
CREATE TRIGGER version_added AFTER INSERT ON versions BEGIN
    UPDATE projects SET files = files + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER version_replaced AFTER UPDATE OF until_change ON versions
WHEN old.until_change IS NULL BEGIN
    UPDATE projects SET files = files - 1, old_versions = old_versions + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER version_removed AFTER DELETE ON versions WHEN old.until_change IS NOT NULL BEGIN
    UPDATE projects SET old_versions = old_versions - 1 WHERE id = old.project_id;
END;

-- The keys that sign links. One is 'signing'. It was 'new' until every thread knew it, and is then
-- 'retired' until no link bears it.
CREATE TABLE link_keys (
    id         INTEGER PRIMARY KEY,
    secret     BLOB NOT NULL,
    state      TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX link_keys_signing ON link_keys (state) WHERE state = 'signing';

-- Goes into the names in the spool, so that other users of the machine cannot guess them.
CREATE TABLE spool_secret (secret BLOB NOT NULL) STRICT;
INSERT INTO spool_secret VALUES (randomblob(32));

-- A link works while its row exists and `expires_at` is ahead. Revoking deletes the row.
CREATE TABLE links (
    id          INTEGER PRIMARY KEY,
    project_id  INTEGER NOT NULL REFERENCES projects,
    version_id  INTEGER REFERENCES versions ON DELETE CASCADE, -- for a file
    port        INTEGER,                                       -- for a port, with `rev`
    rev         INTEGER,
    origin      TEXT NOT NULL,
    creator_id  INTEGER NOT NULL REFERENCES keys ON DELETE CASCADE,
    link_key_id INTEGER NOT NULL REFERENCES link_keys,
    created_at  INTEGER NOT NULL,
    ttl         INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL,
    deadline    INTEGER NOT NULL, -- signed into the link: no renewal passes it
    handover    TEXT -- for a viewer's link: the hash of what another token must show to take it
) STRICT;
CREATE INDEX links_by_project ON links (project_id, id);
CREATE INDEX links_by_version ON links (version_id) WHERE version_id IS NOT NULL;
CREATE INDEX links_by_creator ON links (creator_id);
CREATE INDEX links_by_expiry ON links (expires_at);
