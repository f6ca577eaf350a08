// The calls that rest.bench.js times, on a project of a given size. Errors, diagnoses and the calls
// that need a browser have benchmarks of their own.
import assert from "node:assert/strict";

import { openProject } from "../support/ports.js";
import { sha256 } from "../support/suite.js";
import { Inputs } from "./inputs.js";

const asJson = (value) => Buffer.from(JSON.stringify(value));

function batchOf(app, describe, options) {
  const files = Object.entries(app).map(([path, text]) => ({ path, ...describe(text) }));
  return asJson({ files, ...options });
}

/** All that is sent at one size, made ahead so that the client's time does not count. */
export function makeInputs(size) {
  const inputs = new Inputs(size.name);
  const app = inputs.app(size);
  const lines = inputs.consoleLines(size.lines);
  return {
    size,
    inputs,
    app,
    asText: batchOf(app, (content) => ({ content })),
    asBase64: batchOf(app, (text) => ({ content_base64: Buffer.from(text).toString("base64") })),
    byHash: batchOf(app, (text) => ({ sha256: sha256(text) }), { prune: true }),
    file: Buffer.from(inputs.script(size.bytes / 4)),
    reports: Array.from({ length: Math.ceil(size.lines / 500) }, (_, i) =>
      asJson({ rev: 1, entries: lines.slice(i * 500, i * 500 + 500) }),
    ),
  };
}

/** Like `ok`, but does not spend time on parsing the reply. */
async function call(project, ...request) {
  const reply = await project.call(...request);
  assert.ok(reply.status < 300, reply.status < 300 || reply.text);
}

async function upload(api, body) {
  const project = await openProject(api);
  await call(project, "POST", "/batch", body);
  return project;
}

/** Gives what the calls work on: a served `project` with a link for each file, and a `spare`. */
export async function furnish(api, made) {
  const project = await upload(api, made.asText);
  await project.serve();
  for (let i = 0; i < made.size.files; i++) await project.link({ ttl: 3600 });
  return { ...made, api, project, spare: await openProject(api, { "index.html": "" }) };
}

async function readAll(project, route) {
  for (let cursor = ""; cursor !== null; ) {
    const { text } = await project.call("GET", `${route}?limit=1000&cursor=${cursor}`);
    cursor = JSON.parse(/"next_cursor":(null|"[^"]*")/.exec(text.slice(-200))[1]);
  }
}

/** A project with one file left, and a history as large as the size. */
async function emptyOut({ api, app }) {
  const project = await upload(api, batchOf(app, () => ({ content: "" })));
  await project.write({ "index.html": "" }, { prune: true });
  return project;
}

function changed(file, inputs) {
  file.write(`//${inputs.bytes(8).toString("hex")}`);
  return file;
}

const get = (route) => (room) => call(room.project, "GET", route);
const uploadAndServe = (form) => async (room) => (await upload(room.api, room[form])).serve();
const putSmall = (path) => (room) => room.project.put(path, room.inputs.script(1000));
const mint = (room) => room.project.link();
const makeToken = (room) => room.project.ok("POST", "/viewer-tokens", { role: "guest" });
const makeKey = (room) => room.api.ok("POST", "/keys", { role: "agent", projects: ["a*"] });

// Only `run(room, what before gave)` is timed. With `linear`, the job grows with the size; without,
// it is the same at any. With `compared`, the baseline has the call too. The order matters: what
// reads the first rev comes before what makes others.
export const CALLS = [
  {
    name: "upload and serve, base64",
    run: uploadAndServe("asBase64"),
    ...{ linear: true, compared: true, target: "150 ms, and twice as fast" },
  },
  {
    name: "upload and serve, text",
    run: uploadAndServe("asText"),
    ...{ linear: true, compared: true, target: "150 ms, and twice as fast" },
  },
  {
    name: "batch by hash, unchanged",
    run: (room) => call(room.project, "POST", "/batch", room.byHash),
    linear: true,
  },
  {
    name: "write a file of a quarter of the size",
    run: (room) => room.spare.put("large.js", changed(room.file, room.inputs)),
    ...{ linear: true, compared: true },
  },
  {
    name: "read that file",
    run: (room) => call(room.spare, "GET", "/files/large.js"),
    ...{ linear: true, compared: true },
  },
  {
    name: "stage such a file",
    before: (room) => sha256(changed(room.file, room.inputs)),
    run: (room, hash) => room.spare.ok("PUT", `/content/${hash}`, room.file),
    linear: true,
  },
  { name: "list files", run: (r) => readAll(r.project, "/files"), linear: true, compared: true },
  { name: "list the top folder", run: get("/folder"), linear: true },
  { name: "search the paths", run: get("/folder?q=99"), linear: true },
  { name: "view a file", run: get("/view/index.html") },
  { name: "read the manifest", run: get("/ports/5173/manifest"), linear: true },
  {
    name: "sync all files' names",
    run: (room) => call(room.project, "POST", "/ports/5173/changes", {}),
    linear: true,
  },
  {
    name: "sync one file's content",
    before: ({ app }) => ({ files: [{ sha256: sha256(app["index.html"]) }] }),
    run: (room, order) => call(room.project, "POST", "/ports/5173/content", order),
  },
  { name: "list links", run: (room) => readAll(room.project, "/links"), linear: true },
  { name: "read the usage", run: get("") },
  { name: "list ports", run: get("/ports") },
  { name: "poll for events", run: get("/events?since=1"), compared: true },
  {
    name: "report console lines",
    run: async ({ project, reports }) => {
      for (const report of reports) await project.report(report);
    },
    ...{ linear: true, compared: true },
  },
  { name: "read the console (500 at most)", run: get("/ports/5173/logs"), compared: true },
  { name: "mint a link", run: mint, compared: true },
  {
    name: "renew a link",
    before: mint,
    run: (room, { id }) => room.project.ok("POST", `/links/${id}/renew`, { ttl: 600 }),
  },
  {
    name: "revoke a link",
    before: mint,
    run: (room, { id }) => room.project.ok("DELETE", `/links/${id}`),
    compared: true,
  },
  { name: "serve again", run: (room) => room.project.serve(), linear: true, compared: true },
  {
    name: "serve one file, with many deleted",
    before: async (room) => (room.emptied ??= await emptyOut(room)),
    run: (room, project) => project.serve(),
  },
  { name: "write a small served file", run: putSmall("index.html"), compared: true },
  { name: "list its versions", run: get("/versions/index.html?limit=3") },
  {
    name: "delete a file",
    before: putSmall("dist/a.js"),
    run: (room) => room.project.ok("DELETE", "/files/dist/a.js"),
  },
  {
    name: "stop a port",
    before: (room) => room.project.ok("PUT", "/ports/80", {}),
    run: (room) => room.project.ok("DELETE", "/ports/80"),
  },
  { name: "make a viewer token", run: makeToken },
  {
    name: "revoke a viewer token",
    before: makeToken,
    run: (room, { id }) => room.project.ok("DELETE", `/viewer-tokens/${id}`),
  },
  { name: "make a key", run: makeKey, compared: true },
  { name: "list keys", run: (room) => room.api.ok("GET", "/keys?limit=3") },
  {
    name: "revoke a key",
    before: makeKey,
    run: (room, { id }) => room.api.ok("DELETE", `/keys/${id}`),
  },
  { name: "list projects", run: (room) => room.api.ok("GET", "/projects?limit=3") },
  { name: "read the audit trail", run: (room) => room.api.ok("GET", "/audit?limit=3") },
  { name: "read the status", run: (room) => room.api.ok("GET", "/status") },
  {
    name: "delete a project",
    before: (room) => upload(room.api, room.asText),
    run: (room, project) => project.ok("DELETE", ""),
    linear: true,
  },
];
