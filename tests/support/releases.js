// A store of each release, with what that release answered from it. To add this build's, run:
//     node tests/support/releases.js
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { finished } from "./diagnoses.js";
import { send } from "./http.js";
import { openProject } from "./ports.js";
import { program, startSaferoom, top } from "./saferoom.js";

export const RELEASES = `${top}/tests/http/fixtures/releases`;

/** So that nothing in a recorded store ever expires. */
export const LASTING = Object.fromEntries(
  [
    ...["links.max_ttl", "links.default_ttl", "versions.retention"],
    ...["errors.retention", "diagnoses.retention", "audit.retention"],
  ].map((name) => [name, "36500 d"]),
);

/** What a path answers, on the preview site if it is a link's. */
export async function ask(room, key, path) {
  const origin = path.startsWith("/c/") ? room.preview_origin : `${room.app_origin}/api/v1`;
  const reply = await send("GET", origin + path, { headers: { authorization: `Bearer ${key}` } });
  const isJson = /json/.test(reply.headers["content-type"]);
  return { status: reply.status, body: isJson ? reply.json : reply.status < 300 && reply.text };
}

/** Writes some of everything, and gives the paths that read it. */
async function fill(api) {
  const project = await openProject(api, { "index.html": "<p>One", "Zoë/app.js": "let a;" });
  await project.serve();
  const oldRev = await project.link();
  await project.put("index.html", "<p>Two");
  const { rev } = await project.serve();
  await project.report({ rev, entries: [{ level: "error", text: "Broken" }] });
  const file = await project.ok("POST", "/links", { path: "index.html" });
  const revoked = await project.link();
  await project.ok("DELETE", `/links/${revoked.id}`);
  const errors = [1, 2].map((n) => ({ message: `Order ${n} failed`, context: { n } }));
  const { ids } = await api.ok("POST", "/errors", errors);
  const { id } = await finished(api, (await api.ok("POST", "/diagnoses", { error_id: ids[0] })).id);
  return [
    ...[oldRev, file, revoked].map((link) => new URL(link.content_url).pathname),
    ...["", "/files", "/files/index.html?version=1", "/versions/index.html", "/links"]
      .concat("/ports/5173/manifest", "/ports/5173/logs")
      .map((route) => project.route + route),
    ...["/errors", `/errors/${ids[1]}`, `/diagnoses/${id}`, `/diagnoses/${id}/events`],
    "/audit?action=link",
  ];
}

async function record() {
  const room = await startSaferoom({ settings: LASTING });
  try {
    const { key } = await room.api.ok("POST", "/keys", { role: "admin", name: "Release test" });
    const { version } = await room.api.ok("GET", "/status");
    const replies = {};
    for (const path of await fill(room.api.as(key))) replies[path] = await ask(room, key, path);
    execFileSync(program, ["backup", `${room.data}/copy.db`, "--config", room.config]);
    writeFileSync(`${RELEASES}/${version}.db.gz`, gzipSync(readFileSync(`${room.data}/copy.db`)));
    writeFileSync(`${RELEASES}/${version}.json`, `${JSON.stringify({ key, replies }, null, 1)}\n`);
  } finally {
    await room.stop();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await record();
