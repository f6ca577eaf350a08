// Served folders: their revs, events and consoles.
import { posix } from "node:path";

import { init, parse } from "es-module-lexer";

import { currentFiles, findFileAsOf, readFile } from "./files.js";
import { durably, getProject, refuse, settings, sql, withoutSync } from "./store.js";

await init;

const SKIPPED = /(^|\/)(\.[^/]*|node_modules|dist|build|target|venv|__pycache__)\//;
const SECRET = /(^|\/)(\.env[^/]*|\.(npm|net|pypi)rc|id_\w+|[^/]*\.(env|key|p12|pfx|jks))$/i;
const LINES = `SELECT seq, rev, level, text, source, line, "column", count FROM console
  WHERE project_id = ? AND port = ?`;

const portByNumber = sql("SELECT * FROM ports WHERE project_id = ? AND port = ?");
const latestRevs = sql(`SELECT r.* FROM ports p JOIN revs r USING (project_id, port)
  WHERE project_id = ? AND r.rev = p.last_rev`);
const revByNumber = sql("SELECT * FROM revs WHERE project_id = ? AND port = ? AND rev = ?");
const saveRev = sql(`INSERT OR REPLACE INTO revs VALUES (@project_id, @port, @rev, @change, @entry,
  @files, @bytes, @publish_at, @created_at)`);
const nextRev = sql(`INSERT INTO ports VALUES (?, ?, 0, 1)
  ON CONFLICT DO UPDATE SET last_rev = last_rev + 1 RETURNING last_rev`).pluck();
const dueRevs = sql("SELECT * FROM revs WHERE project_id = ? AND publish_at <= ?");
const show = sql("UPDATE ports SET rev = max(rev, ?) WHERE project_id = ? AND port = ?");
const lastEvent = sql("SELECT coalesce(max(seq), 0) FROM events WHERE project_id = ?").pluck();
const addEvent = sql("INSERT INTO events VALUES (?, ?, 'rev', ?, ?)");
const eventList = sql("SELECT seq, type, port, rev FROM events WHERE project_id = ? AND seq > ?");
const lastLine = sql("SELECT max(seq) FROM console WHERE project_id = ? AND port = ?").pluck();
const addLine = sql("INSERT INTO console VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1)");
const trimLines = sql("DELETE FROM console WHERE project_id = ? AND port = ? AND seq <= ?");
const linesSince = sql(`${LINES} AND seq > ? ORDER BY seq`).raw();
const firstError = sql(`${LINES} AND rev = ? AND level = 'error' ORDER BY seq LIMIT 1`);

export const isServed = (file) =>
  !file.holds_key && !SKIPPED.test(file.path) && !SECRET.test(file.path);

const fits = (rev, file) =>
  rev.files <= settings.portFiles && rev.bytes <= settings.portSize && file.size <= 2 << 20;

function publish(rev) {
  saveRev.run({ ...rev, publish_at: null });
  show.run(rev.rev, rev.project_id, rev.port);
  addEvent.run(rev.project_id, lastEvent.get(rev.project_id) + 1, rev.port, rev.rev);
}

const publishAll = withoutSync((revs) => revs.forEach(publish));

/** The project, with every rev published whose time has come. */
export function openProject(name) {
  const project = getProject(name);
  const due = dueRevs.all(project.id, Date.now());
  if (due.length) publishAll(due);
  return project;
}

export const getPort = (project, port) =>
  portByNumber.get(project.id, port) ?? refuse(404, "port_not_found");

export const currentRev = (project, port) =>
  revByNumber.get(project.id, port, getPort(project, port).rev);

/** Makes or extends each port's pending rev. */
export function follow(project, allEdits) {
  const now = Date.now();
  const edits = allEdits.filter(({ file }) => isServed(file));
  dueRevs.all(project.id, now).forEach(publish);
  return (edits.length ? latestRevs.all(project.id) : []).map((rev) => {
    for (const { old, file } of edits) {
      rev.files += !old;
      rev.bytes += file.size - (old?.size ?? 0);
    }
    if (!edits.every(({ file }) => fits(rev, file))) return { port: rev.port, error: "too large" };
    if (!rev.publish_at) [rev.rev, rev.created_at] = [nextRev.get(project.id, rev.port), now];
    rev.change = project.change;
    rev.publish_at = Math.min(now + 250, rev.created_at + 2000);
    saveRev.run(rev);
    return { port: rev.port, rev: rev.rev };
  });
}

/** What the entry page and its modules name, but the rev lacks. */
function findMissing(rev) {
  const seen = new Set([rev.entry]);
  const missing = [];
  for (const path of seen) {
    const file = findFileAsOf(rev.project_id, path, rev.change);
    if (!file) missing.push(path);
    if (!file || !/\.(html|m?js)$/.test(path)) continue;
    const text = readFile(file).toString();
    const urls = path.endsWith(".html")
      ? [...text.matchAll(/ (?:src|href)="?([^" >]+)/g)].map((match) => match[1])
      : parse(text)[0].map(({ n }) => n);
    for (const url of urls) if (url && !url.includes(":")) seen.add(posix.join(path, "..", url));
  }
  return missing;
}

const publishFolder = durably((name, port, entry) => {
  const project = getProject(name);
  const files = currentFiles(project).filter(isServed);
  const bytes = files.reduce((total, file) => total + file.size, 0);
  const rev = { project_id: project.id, port, change: project.change, entry, bytes };
  Object.assign(rev, { files: files.length, created_at: Date.now() });
  if (!files.some((file) => file.path === entry)) refuse(404, "entry_not_found");
  if (!files.every((file) => fits(rev, file))) refuse(413, "port_too_large");
  rev.rev = nextRev.get(project.id, port);
  publish(rev);
  return rev;
});

export function serve(name, port, { entry = "index.html" }) {
  const rev = publishFolder(name, port, entry);
  const { files, bytes } = rev;
  const text = `Serving ${entry} on port ${port} (${files} files). Rev ${rev.rev} has not loaded.`;
  const missing = findMissing(rev);
  return { port, rev: rev.rev, state: "no_viewer", entry, files, bytes, errors: [], missing, text };
}

export function eventsSince(project, since) {
  const next = lastEvent.get(project.id);
  const events = since < next ? eventList.all(project.id, since) : [];
  return { events, next, reset: since > next, retry_ms: 0 };
}

export const report = withoutSync((name, port, { rev, entries = [] }) => {
  const project = getProject(name);
  if (!(rev >= 1 && rev <= getPort(project, port).rev)) refuse(404, "rev_not_found");
  let seq = lastLine.get(project.id, port) ?? 0;
  for (const { level, text, source = null, line = null, column = null } of entries) {
    if (!/^(log|info|debug|warn|error)$/.test(level)) refuse(400, "invalid_field");
    addLine.run(project.id, port, ++seq, rev, level, text.slice(0, 1000), source, line, column);
  }
  trimLines.run(project.id, port, seq - 500);
});

export function logs(project, port, since) {
  const { rev } = getPort(project, port);
  const entries = linesSince
    .all(project.id, port, since)
    .map(([seq, rev, level, text, source, line, column, count]) =>
      ({ seq, rev, level, text, source, line, column, count }));
  const shown = entries.slice(-50).map(({ level, source, line, text }) =>
    `${level} ${source ? `${source}:${line} ` : ""}${text}`.replace(/\p{Cc}/gu, " "));
  return {
    rev,
    state: "no_viewer",
    entries,
    first_error: firstError.get(project.id, port, rev) ?? null,
    next: entries.at(-1)?.seq ?? since,
    reset: false,
    text: `Rev ${rev} has not loaded.\n${shown.join("\n") || "No new console lines."}\n`,
    retry_ms: 0,
  };
}
