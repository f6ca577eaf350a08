// What a team would write instead of Saferoom: the same calls, checks and durability, on Hono and
// better-sqlite3. Statements are kept, crypto is synchronous, and no middleware is asynchronous.
// It leaves out what no benchmark times, such as deleting files or folding repeated console lines.
// ../baseline.js starts it.
import { randomBytes } from "node:crypto";

import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";

import { describe, findFile, listFiles, readFile, sha256, writeFiles } from "./files.js";
import { mint, revoke } from "./links.js";
import { eventsSince, follow, logs, openProject, report, serve } from "./ports.js";
import { sendContent } from "./preview.js";
import { getProject, refuse, settings, sql } from "./store.js";

const P = "/api/v1/projects/:project";
const HEADERS = {
  "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "private, no-cache, no-transform",
  Vary: "Origin",
};

const addKey = sql("INSERT INTO keys VALUES (NULL, ?, ?, ?, ?)");
const keyByHash = sql("SELECT * FROM keys WHERE sha256 = ? AND coalesce(expires_at > ?, 1)");

const reply = (body, status, type) =>
  new Response(body, { status, headers: { ...HEADERS, "Content-Type": type } });
const json = (value, status = 200) => reply(JSON.stringify(value), status, "application/json");
const empty = () => new Response(null, { status: 204, headers: HEADERS });
const number = (c, name, fallback) => Number(c.req.param(name) ?? c.req.query(name) ?? fallback);

function authorize(c) {
  const { authorization = "", origin = settings.appOrigin } = c.env.incoming.headers;
  if (origin !== settings.appOrigin) refuse(403, "origin_not_trusted");
  const key = keyByHash.get(sha256(authorization.slice("Bearer ".length)), Date.now());
  const name = c.req.param("project");
  if (!key) refuse(401, "invalid_key");
  if (name && !/^[a-z0-9][a-z0-9._-]{0,63}$/.test(name)) refuse(400, "invalid_project");
  const covers = (one) => (one.endsWith("*") ? name.startsWith(one.slice(0, -1)) : one === name);
  if (key.role !== "admin" && !(name && key.projects.split(" ").some(covers))) {
    refuse(403, "project_not_allowed");
  }
  return [name, key];
}

// Straight from Node's stream, which is quicker than through a web Request.
const readBody = ({ incoming }) =>
  new Promise((resolve, reject) => {
    const chunks = [];
    if (incoming.headers["content-length"] > settings.bodySize) refuse(413, "body_too_large");
    incoming.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
    incoming.on("end", () => resolve(Buffer.concat(chunks)));
  });

const app = new Hono();
const get = (route, handle) => app.get(route, (c) => handle(c, ...authorize(c)));
const take = (method, route, handle) =>
  app.on(method, route, async (c) => {
    const caller = authorize(c);
    return handle(c, await readBody(c.env), ...caller);
  });

app.get("/c/:token/:path{.+}", sendContent);
app.get("/healthz", () => json({ status: "ok" }));
take("POST", "/api/v1/keys", (c, body) => {
  const { role, projects = [], ttl } = JSON.parse(body);
  const key = randomBytes(32).toString("base64url");
  const row = addKey.run(sha256(key), role, projects.join(" "), ttl && Date.now() + ttl * 1000);
  return json({ id: String(row.lastInsertRowid), key, role, projects }, 201);
});
get(`${P}/files`, (c, name) => {
  const limit = number(c, "limit", 1000);
  const files = listFiles(getProject(name), c.req.query("cursor") ?? "", limit + 1);
  const more = files.length > limit && files.pop();
  return json({ files, next_cursor: more ? files.at(-1).path : null });
});
get(`${P}/files/:path{.+}`, (c, name) => {
  const file = findFile(getProject(name), c.req.param("path")) ?? refuse(404, "file_not_found");
  return reply(readFile(file), 200, "application/octet-stream");
});
take("PUT", `${P}/files/:path{.+}`, (c, body, name) => {
  const { files, previews } = writeFiles(name, [describe(c.req.param("path"), body)], follow);
  return json({ ...files[0], previews });
});
take("POST", `${P}/batch`, (c, body, name) => {
  const files = JSON.parse(body).files.map(({ path, content, content_base64 }) =>
    describe(path, Buffer.from(content ?? content_base64, content ? "utf8" : "base64")));
  if (new Set(files.map(({ path }) => path)).size < files.length) refuse(400, "duplicate_path");
  return json(writeFiles(name, files, follow));
});
take("POST", `${P}/links`, (c, body, name, key) => json(mint(name, key, JSON.parse(body)), 201));
take("DELETE", `${P}/links/:id`, (c, body, name) => empty(revoke(name, number(c, "id"))));
take("PUT", `${P}/ports/:port`, (c, body, name) =>
  json(serve(name, number(c, "port"), JSON.parse(body))));
take("POST", `${P}/ports/:port/logs`, (c, body, name) =>
  empty(report(name, number(c, "port"), JSON.parse(body))));
get(`${P}/ports/:port/logs`, (c, name) =>
  json(logs(openProject(name), number(c, "port"), number(c, "since", 0))));
get(`${P}/events`, (c, name) => json(eventsSince(openProject(name), number(c, "since", 0))));
app.onError(({ status = 500, message }) =>
  reply(JSON.stringify({ status, code: message }), status, "application/problem+json"));

addKey.run(sha256(settings.key), "admin", "", null);
const serverOptions = { keepAliveTimeout: 120_000 };
createAdaptorServer({ fetch: app.fetch, serverOptions }).listen(settings.listen);
