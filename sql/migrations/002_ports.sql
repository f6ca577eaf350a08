-- A port's row outlives a stop, so that its counters never go back.
CREATE TABLE ports (
    project_id   INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    port         INTEGER NOT NULL,
    serving      INTEGER NOT NULL DEFAULT 0,
    rev          INTEGER NOT NULL DEFAULT 0, -- the latest that was published
    last_rev     INTEGER NOT NULL DEFAULT 0, -- the latest that was named, which may be pending
    error        TEXT,                       -- why the folder as it is now cannot be served
    last_line    INTEGER NOT NULL DEFAULT 0, -- the console's counter
    dropped_line INTEGER NOT NULL DEFAULT 0, -- the latest line that the console has let go
    stopped_at   INTEGER,                    -- until what the stop left behind has been swept
    PRIMARY KEY (project_id, port)
) STRICT, WITHOUT ROWID;
CREATE INDEX ports_stopped ON ports (stopped_at) WHERE stopped_at IS NOT NULL;

-- A rev is a folder as of one change of its project. Only a pending rev is ever altered.
CREATE TABLE revs (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    port       INTEGER NOT NULL,
    rev        INTEGER NOT NULL,
    change     INTEGER NOT NULL,
    prefix     TEXT NOT NULL,
    entry      TEXT NOT NULL,
    include    TEXT NOT NULL, -- one name a line
    files      INTEGER NOT NULL,
    bytes      INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    publish_at INTEGER NOT NULL,
    pending    INTEGER NOT NULL,
    outcome    TEXT, -- as a host reported it: ready, hung or stopped
    load_ms    INTEGER,
    speaker    TEXT, -- the host whose console is the rev's
    PRIMARY KEY (project_id, port, rev)
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    seq        INTEGER NOT NULL,
    type       TEXT NOT NULL,
    port       INTEGER,
    rev        INTEGER,
    snippet_id INTEGER,
    PRIMARY KEY (project_id, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE console (
    project_id  INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    port        INTEGER NOT NULL,
    seq         INTEGER NOT NULL,
    rev         INTEGER NOT NULL,
    digest      TEXT NOT NULL, -- of all that must be equal for two lines to fold
    level       TEXT NOT NULL,
    source      TEXT,
    line        INTEGER NOT NULL,
    col         INTEGER NOT NULL,
    count       INTEGER NOT NULL,
    first_error INTEGER NOT NULL,
    borrowed    INTEGER NOT NULL, -- from another host than the speaker, who has not said it yet
    text        TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX console_in_order ON console (project_id, port, seq);
CREATE INDEX console_by_digest ON console (project_id, port, rev, digest, seq);
CREATE INDEX console_first_errors ON console (project_id, port, rev) WHERE first_error = 1;

-- The browsers that have a preview open and report to the agent.
CREATE TABLE hosts (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    client     TEXT NOT NULL,
    key_id     INTEGER NOT NULL REFERENCES keys ON DELETE CASCADE,
    port       INTEGER NOT NULL, -- 0 if it shows them all; -1 once it has left
    in_tab     INTEGER NOT NULL, -- it has no preview site, so it cannot run snippets
    until      INTEGER NOT NULL,
    PRIMARY KEY (project_id, client)
) STRICT, WITHOUT ROWID;
CREATE INDEX hosts_by_key ON hosts (key_id);

-- A run_js call, from when it is asked until its result is read.
CREATE TABLE snippets (
    id          INTEGER PRIMARY KEY,
    project_id  INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    rev         INTEGER NOT NULL,
    created_at  INTEGER NOT NULL,
    claimed_by  INTEGER,
    status      TEXT,
    duration_ms INTEGER,
    entries     TEXT, -- JSON
    code        TEXT NOT NULL
) STRICT;
CREATE INDEX snippets_by_project ON snippets (project_id, rev);

CREATE INDEX links_by_rev ON links (project_id, port, rev) WHERE port IS NOT NULL;

-- The revs that nothing needs. A port above 65535 is that of run_js, whose revs see the whole project.
CREATE VIEW spare_revs AS
SELECT * FROM revs r
WHERE pending = 0
  AND NOT EXISTS (SELECT 1 FROM ports p WHERE p.project_id = r.project_id AND p.port = r.port
                  AND p.rev = r.rev AND p.serving = 1)
  AND NOT EXISTS (SELECT 1 FROM links l WHERE l.project_id = r.project_id AND l.port = r.port
                  AND l.rev = r.rev)
  AND NOT EXISTS (SELECT 1 FROM snippets s WHERE s.project_id = r.project_id AND s.rev = r.rev
                  AND r.port > 65535);

-- The old versions that no link or rev needs.
CREATE VIEW spare_versions AS
SELECT * FROM versions v
WHERE until_change IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM links WHERE version_id = v.id)
  AND NOT EXISTS (SELECT 1 FROM revs r WHERE r.project_id = v.project_id
                  AND r.change >= v.since_change AND r.change < v.until_change
                  AND (substr(v.path, 1, length(r.prefix)) = r.prefix OR r.port > 65535));

-- The previews that the unattended browser has open, is asked to open, or could not keep open.
CREATE TABLE browser_pages (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    port       INTEGER NOT NULL,
    due_at     INTEGER NOT NULL, -- when to open it, if no other host has done the work by then
    used_at    INTEGER NOT NULL,
    failure    TEXT,
    failed_rev INTEGER,
    PRIMARY KEY (project_id, port)
) STRICT, WITHOUT ROWID;

-- A screenshot, from when it is asked for until it is read.
CREATE TABLE screenshots (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    port       INTEGER NOT NULL,
    rev        INTEGER NOT NULL, -- the earliest that will do
    width      INTEGER NOT NULL,
    height     INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    done       INTEGER NOT NULL DEFAULT 0,
    failure    TEXT,
    png        BLOB
) STRICT;
CREATE INDEX screenshots_by_port ON screenshots (project_id, port, done);
