// Signed links, each with a row so that it can be revoked.
import { createHmac, createSecretKey, randomBytes, timingSafeEqual } from "node:crypto";

import { cleanPath, findFile } from "./files.js";
import { currentRev, isServed, openProject } from "./ports.js";
import { durably, getProject, refuse, settings, sql } from "./store.js";

const secret = createSecretKey(randomBytes(32));
const addLink = sql("INSERT INTO links VALUES (NULL, ?, ?, ?, ?, ?, ?)");
const dropLink = sql("DELETE FROM links WHERE id = ? AND project_id = ?");
const linkedFile = sql(`SELECT path, content_id, sha256, size, is_utf8, holds_key
  FROM links l JOIN versions v ON v.id = version_id JOIN contents c ON c.id = content_id
  WHERE l.id = ? AND expires_at > ?`);
const linkedRevFile = sql(`SELECT path, content_id, sha256, size, is_utf8, holds_key
  FROM links l JOIN revs r USING (project_id, port, rev)
  LEFT JOIN versions v ON v.id = (SELECT id FROM versions WHERE project_id = l.project_id
    AND path = ? AND since <= r.change ORDER BY version DESC LIMIT 1)
  LEFT JOIN contents c ON c.id = content_id
  WHERE l.id = ? AND expires_at > ?`);

const sign = (claims) => createHmac("sha256", secret).update(claims).digest();

const addRow = durably((project, key, { path, port }, expires) => {
  const file = port ? null : (findFile(project, cleanPath(path)) ?? refuse(404, "file_not_found"));
  const rev = port ? currentRev(project, port) : null;
  if (file && !isServed(file)) refuse(403, "never_served");
  const row = addLink.run(project.id, file?.id, rev?.port, rev?.rev, key.id, expires);
  return { id: row.lastInsertRowid, file, rev };
});

export function mint(name, key, order) {
  const { ttl = 300 } = order;
  if (!Number.isInteger(ttl) || ttl < 1 || ttl > 86400) refuse(400, "invalid_field");
  const now = Date.now();
  const expires = Math.min(now + ttl * 1000, key.expires_at ?? Infinity);
  const { id, file, rev } = addRow(openProject(name), key, order, expires);
  const claims = `${id}.${rev?.port ?? 0}.${expires}`;
  const path = rev?.entry ?? file.path;
  const page = encodeURI(rev ? path : path.split("/").at(-1));
  const tail = `${claims}~${sign(claims).toString("base64url")}/${page}`;
  return {
    id: String(id),
    url: `${settings.previewOrigin}/r/${tail}`,
    content_url: `${settings.previewOrigin}/c/${tail}`,
    expires_at: new Date(expires).toISOString(),
    path,
    ...(rev ? { port: rev.port, rev: rev.rev } : { version: file.version }),
    created_at: new Date(now).toISOString(),
    created_by: String(key.id),
  };
}

export function revoke(name, id) {
  if (!dropLink.run(id, getProject(name).id).changes) refuse(404, "link_not_found");
}

/** The file that a link's token gives for a path, checked against the store every time. */
export function visit(token, path) {
  const [claims, mac = ""] = token.split("~");
  const given = Buffer.from(mac, "base64url");
  if (given.length !== 32 || !timingSafeEqual(given, sign(claims))) refuse(403, "link_expired");
  const [id, port] = claims.split(".").map(Number);
  const file = port ? linkedRevFile.get(path, id, Date.now()) : linkedFile.get(id, Date.now());
  if (!file || (!port && file.path.split("/").at(-1) !== path)) refuse(403, "link_expired");
  if (!file.path || !isServed(file)) refuse(404, "not_found");
  return { file, isPort: port > 0 };
}
