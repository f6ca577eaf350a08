// The store, with Saferoom's settings: every acknowledged write is synced, and deletes overwrite.
import Database from "better-sqlite3";
import { HTTPException } from "hono/http-exception";

export const settings = JSON.parse(process.argv[2]);

const db = new Database(`${settings.data}/baseline.db`);
db.exec(`
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA foreign_keys = ON;
  PRAGMA secure_delete = ON;
  PRAGMA temp_store = MEMORY;
  CREATE TABLE keys (id INTEGER PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE, role TEXT NOT NULL,
    projects TEXT NOT NULL, expires_at INTEGER) STRICT;
  CREATE TABLE projects (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
    change INTEGER NOT NULL DEFAULT 0, files INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0) STRICT;
  CREATE TABLE contents (id INTEGER PRIMARY KEY, project_id INTEGER NOT NULL REFERENCES projects,
    sha256 TEXT NOT NULL, size INTEGER NOT NULL, is_utf8 INTEGER NOT NULL,
    holds_key INTEGER NOT NULL, UNIQUE (project_id, sha256)) STRICT;
  CREATE TABLE blobs (id INTEGER PRIMARY KEY REFERENCES contents, data BLOB NOT NULL) STRICT;
  CREATE TABLE versions (id INTEGER PRIMARY KEY, project_id INTEGER NOT NULL REFERENCES projects,
    path TEXT NOT NULL, version INTEGER NOT NULL, content_id INTEGER NOT NULL REFERENCES contents,
    written_at INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER,
    UNIQUE (project_id, path, version)) STRICT;
  CREATE UNIQUE INDEX current ON versions (project_id, path) WHERE until IS NULL;
  CREATE INDEX old ON versions (project_id, until) WHERE until IS NOT NULL;
  CREATE INDEX by_content ON versions (content_id);
  CREATE TABLE revs (project_id INTEGER NOT NULL REFERENCES projects, port INTEGER NOT NULL,
    rev INTEGER NOT NULL, change INTEGER NOT NULL, entry TEXT NOT NULL, files INTEGER NOT NULL,
    bytes INTEGER NOT NULL, publish_at INTEGER, created_at INTEGER NOT NULL,
    PRIMARY KEY (project_id, port, rev)) STRICT, WITHOUT ROWID;
  CREATE INDEX pending ON revs (project_id, publish_at) WHERE publish_at IS NOT NULL;
  CREATE TABLE ports (project_id INTEGER NOT NULL, port INTEGER NOT NULL, rev INTEGER NOT NULL,
    last_rev INTEGER NOT NULL, PRIMARY KEY (project_id, port)) STRICT, WITHOUT ROWID;
  CREATE TABLE events (project_id INTEGER NOT NULL, seq INTEGER NOT NULL, type TEXT NOT NULL,
    port INTEGER, rev INTEGER, PRIMARY KEY (project_id, seq)) STRICT, WITHOUT ROWID;
  CREATE TABLE console (project_id INTEGER NOT NULL, port INTEGER NOT NULL, seq INTEGER NOT NULL,
    rev INTEGER NOT NULL, level TEXT NOT NULL, text TEXT NOT NULL, source TEXT, line INTEGER,
    "column" INTEGER, count INTEGER NOT NULL,
    PRIMARY KEY (project_id, port, seq)) STRICT, WITHOUT ROWID;
  CREATE INDEX errors ON console (project_id, port, rev, seq) WHERE level = 'error';
  CREATE TABLE links (id INTEGER PRIMARY KEY, project_id INTEGER NOT NULL REFERENCES projects,
    version_id INTEGER REFERENCES versions, port INTEGER, rev INTEGER,
    creator_id INTEGER NOT NULL REFERENCES keys ON DELETE CASCADE,
    expires_at INTEGER NOT NULL) STRICT;
  CREATE INDEX links_by_project ON links (project_id);
  CREATE INDEX links_by_creator ON links (creator_id);
  CREATE INDEX links_by_expiry ON links (expires_at);
`);

export const sql = (text) => db.prepare(text);
export const durably = (work) => db.transaction(work).immediate;

/** For rows that may be lost in a power cut. */
export function withoutSync(work) {
  const transaction = durably(work);
  return (...args) => {
    db.exec("PRAGMA synchronous = NORMAL");
    try {
      return transaction(...args);
    } finally {
      db.exec("PRAGMA synchronous = FULL");
    }
  };
}

export function refuse(status, code) {
  throw new HTTPException(status, { message: code });
}

const projectByName = sql("SELECT * FROM projects WHERE name = ?");
export const findProject = (name) => projectByName.get(name);
export const getProject = (name) => findProject(name) ?? refuse(404, "project_not_found");
