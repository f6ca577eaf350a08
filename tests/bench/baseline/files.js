// Files, with versions, stored once for each project by hash.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";

import { durably, findProject, refuse, settings, sql } from "./store.js";

const FILES = `SELECT v.id, path, version, written_at, content_id, sha256, size, is_utf8, holds_key
  FROM versions v JOIN contents c ON c.id = content_id WHERE v.project_id = ?`;
const current = sql(`${FILES} AND path = ? AND until IS NULL`);
const asOf = sql(`${FILES} AND path = ? AND since <= ? ORDER BY version DESC LIMIT 1`);
const everyCurrent = sql(`${FILES} AND until IS NULL ORDER BY path`);
const listing = sql(`SELECT path, version, sha256, size, written_at
  FROM versions v JOIN contents c ON c.id = content_id
  WHERE v.project_id = ? AND path > ? AND until IS NULL ORDER BY path LIMIT ?`).raw();
const anyWithin = sql(`SELECT 1 FROM versions
  WHERE project_id = ? AND path > ? AND path < ? AND until IS NULL LIMIT 1`).pluck();
const addProject = sql("INSERT INTO projects (name) VALUES (?) RETURNING *");
const saveProject = sql("UPDATE projects SET change = ?, files = ?, bytes = ? WHERE id = ?");
const contentByHash = sql("SELECT id FROM contents WHERE project_id = ? AND sha256 = ?").pluck();
const addContent = sql("INSERT INTO contents VALUES (NULL, ?, ?, ?, ?, ?)");
const addBlob = sql("INSERT INTO blobs VALUES (?, ?)");
const blob = sql("SELECT data FROM blobs WHERE id = ?").pluck();
const endVersion = sql("UPDATE versions SET until = ? WHERE id = ?");
const addVersion = sql("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)");

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
export const findFile = (project, path) => current.get(project.id, path);
export const findFileAsOf = (projectId, path, change) => asOf.get(projectId, path, change);
export const currentFiles = (project) => everyCurrent.all(project.id);
export const readFile = (file) => blob.get(file.content_id);

export const fileJson = (path, version, sha256, size, time) =>
  ({ path, version, sha256, size, written_at: new Date(time).toISOString() });

export const listFiles = (project, after, limit) =>
  listing.all(project.id, after, limit).map((row) => fileJson(...row));

export function cleanPath(path) {
  const bad = /\p{Cc}|\\|(^|\/)\.{0,2}(\/|$)|[^/]{256}/u;
  if (typeof path !== "string" || path.length > 1024 || bad.test(path)) refuse(400, "invalid_path");
  return path.normalize();
}

/** Checks and hashes a file, before the write lock is taken. */
export function describe(path, bytes) {
  if (bytes.length > 50 << 20) refuse(413, "file_too_large");
  return {
    path: cleanPath(path),
    bytes,
    size: bytes.length,
    sha256: sha256(bytes),
    is_utf8: Number(isUtf8(bytes)),
    holds_key: Number(bytes.includes("PRIVATE KEY-----")),
  };
}

function storeContent(project, file) {
  const held = contentByHash.get(project.id, file.sha256);
  if (held) return held;
  const row = addContent.run(project.id, file.sha256, file.size, file.is_utf8, file.holds_key);
  addBlob.run(row.lastInsertRowid, file.bytes);
  project.bytes += file.size;
  return row.lastInsertRowid;
}

function checkTree(project, path) {
  if (anyWithin.get(project.id, `${path}/`, `${path}0`)) refuse(409, "path_conflict");
  for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1)) {
    if (findFile(project, path.slice(0, slash))) refuse(409, "path_conflict");
  }
}

/** Writes described files as one change. `follow(project, edits)` gives the reply's `previews`. */
export const writeFiles = durably((name, files, follow) => {
  const project = findProject(name) ?? addProject.get(name);
  const now = Date.now();
  const edits = [];
  project.change++;
  const listed = files.map((file) => {
    const content = storeContent(project, file);
    const old = findFile(project, file.path);
    if (old?.content_id === content) {
      return fileJson(old.path, old.version, old.sha256, old.size, old.written_at);
    }
    if (old) endVersion.run(project.change, old.id);
    else checkTree(project, file.path);
    const version = (old?.version ?? 0) + 1;
    addVersion.run(project.id, file.path, version, content, now, project.change);
    project.files += !old;
    edits.push({ old, file });
    return fileJson(file.path, version, file.sha256, file.size, now);
  });
  if (project.files > settings.projectFiles) refuse(413, "too_many_files");
  if (project.bytes > 2 ** 31) refuse(413, "project_too_large");
  saveProject.run(project.change, project.files, project.bytes, project.id);
  const written = edits.map(({ file }) => file.path);
  return { files: listed, written, deleted: [], previews: follow(project, edits) };
});
