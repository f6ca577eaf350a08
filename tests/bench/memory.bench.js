// Whether memory stays flat over a million mixed requests. Exits with 1 if it grows.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";

import { startRig } from "../support/diagnoses.js";
import { sendRaw } from "../support/http.js";
import { answer, use } from "../support/model.js";
import { openProject } from "../support/ports.js";
import { processesNamed, procFile } from "../support/processes.js";
import { servers, top } from "../support/saferoom.js";
import { sha256 } from "../support/suite.js";
import { Inputs } from "./inputs.js";
import { median, printTable, sum } from "./measure.js";

// Under lighttpd, one process of each program answers them all.
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const REQUESTS = { lighttpd: 1_000_000 * SCALE, apache: 100_000 * SCALE };
const CONNECTIONS = { lighttpd: 32, apache: 4 };
const MOST_GROWTH_KIB = 1024;
const MOST_MORE_DESCRIPTORS = 8;
const FRESH = "@@@@@@@@";

// The store stays small and the threads are few, so that SQLite's caches fill in the first half.
const settings = {
  "server.processes": 8,
  "server.threads": 2,
  "errors.max_rows": 2000,
  "limits.project_versions": 100,
  "diagnoses.daily_tokens": 1e12,
};

function request(method, url, headers = {}, body = "") {
  const { host, pathname, search } = new URL(url);
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const all = { host, ...headers, ...(text && { "content-length": Buffer.byteLength(text) }) };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${method} ${pathname}${search} HTTP/1.1\r\n${lines.join("")}\r\n${text}`;
}

/** [how often, the status that it gets, the request], for both programs. */
async function makeMix(rig) {
  const inputs = new Inputs("memory");
  const files = inputs.app({ files: 8, bytes: 16 << 10 });
  const project = await openProject(rig.api, {
    ...files,
    ".a/a.md": "# A\n\n*b*",
    ".a/a.csv": "a,b",
  });
  const { rev } = await project.serve({ wait_ms: 0 });
  const [link, revoked] = [await project.link({ ttl: 86400 }), await project.link()];
  await project.ok("DELETE", `/links/${revoked.id}`);
  const { next } = await project.events();
  const api = (method, route, body, key = rig.api_key) =>
    request(method, `${rig.app_origin}/api/v1${route}`, { authorization: `Bearer ${key}` }, body);
  const own = (method, route, body) => api(method, project.route + route, body);
  const view = (path, headers) => request("GET", new URL(path, link.content_url), headers);
  const tool = (name, args) =>
    own("POST", "/mcp", {
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: args },
    });
  const line = { level: "log", text: `line ${FRESH}` };
  return [
    [20, 200, view("index.html", { "sec-fetch-dest": "iframe", "accept-encoding": "br" })],
    [8, 200, view("src/1.js", { "accept-encoding": "gzip" })],
    [8, 206, view("src/2.js", { range: "bytes=5-50" })],
    [8, 404, view(`${FRESH}.js`)],
    [8, 200, request("GET", link.url)],
    [8, 403, request("GET", revoked.content_url)],
    [8, 403, request("GET", `${rig.preview_origin}/c/${FRESH}/index.html`)],
    [8, 200, own("GET", "/files")],
    [6, 200, own("GET", "/files/src/1.js")],
    [6, 404, own("GET", `/files/${FRESH}`)],
    [8, 200, own("GET", `/events?since=${next}`)],
    [1, 200, own("GET", `/events?since=${next}&wait_ms=1`)],
    [4, 200, own("GET", "/ports/5173/manifest")],
    [1, 200, own("GET", "/ports/5173/logs?wait_ms=0")],
    [
      2,
      200,
      own("POST", "/ports/5173/content", { files: [{ sha256: sha256(files["src/1.js"]) }] }),
    ],
    [2, 200, own("GET", "/view/.a/a.md")],
    [2, 200, own("GET", "/view/.a/a.csv")],
    [4, 200, tool("read_file", { path: "index.html" })],
    [4, 400, own("POST", "/batch", '{"files": [')],
    [2, 200, api("GET", "/errors?limit=3")],
    [2, 200, api("GET", "/diagnoses?limit=1")],
    [2, 401, api("GET", "/keys", "", `wrong${FRESH}`)],
    [1, 200, own("PUT", "/files/.a/counter", FRESH)],
    [1, 201, own("POST", "/links", { port: 5173, ttl: 1 })],
    [1, 200, own("POST", "/ports/5173/logs", { client: "a", rev, entries: [line] })],
    [1, 200, api("POST", "/errors", { message: `order ${FRESH} failed`, source: "shop" })],
  ];
}

/** Checks that each request does what it is there for, and writes them out, shuffled, for wrk. */
async function writeMix(rig, file) {
  const mix = await makeMix(rig);
  for (const [, status, text] of mix) {
    const reply = await sendRaw(rig.app_origin, text.replace("\r\n", "\r\nconnection: close\r\n"));
    assert.ok(
      status < 300 ? reply.status < 300 : reply.status === status,
      `${reply.status}: ${text}`,
    );
  }
  const inputs = new Inputs("order");
  const all = mix.flatMap(([count, , text]) => Array.from({ length: count }, () => text));
  const shuffled = all.map((text) => [inputs.below(1e9), text]).sort(([a], [b]) => a - b);
  writeFileSync(file, shuffled.map(([, text]) => text).join("\0"));
}

/** A second of load. Gives how many requests that was. */
async function burst(rig, file, sent, connections) {
  const { stdout } = await promisify(execFile)("wrk", [
    ...["-t1", `-c${connections}`, "-d1s", "-s", `${top}/tests/bench/memory.lua`],
    ...[rig.preview_origin, "--", file, `${sent}`],
  ]);
  return Number(/(\d+) requests in/.exec(stdout)[1]);
}

/** Gives the worker two runs: one with tools, and one that the model refuses. */
async function keepWorkerBusy(rig) {
  const { ids } = await rig.api.ok("POST", "/errors", { message: "checkout failed" });
  const lookups = use({ list_groups: {}, search_logs: { query: "order", limit: 5 } });
  await rig.diagnose([lookups, answer()], { error_id: ids[0] });
  await rig.diagnose([{ status: 401 }], { error_id: ids[0] });
}

/** {name: {pids, KiB, descriptors}}. Memory that is a file's, such as the store's, is left out. */
function weigh(rig) {
  const kib = (pid) => Number(/^RssAnon:\s+(\d+)/m.exec(procFile(pid, "status"))[1]);
  const of = (pids) => ({
    pids,
    KiB: sum(pids.map(kib)),
    descriptors: sum(pids.map((pid) => readdirSync(`/proc/${pid}/fd`).length)),
  });
  const program = (name) => of(processesNamed(rig.pid, `saferoom-${name}.fcgi`));
  return { api: program("api"), preview: program("preview"), worker: of([rig.worker_pid]) };
}

async function measure(server) {
  const rig = await startRig("openai", { server, settings });
  const file = `${rig.data}/requests`;
  const samples = [];
  let [sent, runs] = [0, 0];
  try {
    await writeMix(rig, file);
    while (sent < REQUESTS[server]) {
      const until = Date.now() + 800;
      const busy = async () => {
        for (let i = 0; i < 10 && Date.now() < until; i++, runs += 2) await keepWorkerBusy(rig);
      };
      sent += (await Promise.all([burst(rig, file, sent, CONNECTIONS[server]), busy()]))[0];
      samples.push({ sent, ...weigh(rig) });
    }
  } finally {
    await rig.stop();
  }
  console.log(`${server}: ${sent} requests, and ${runs} diagnoses`);
  return ["api", "preview", "worker"].map((name) => judge(server, name, samples));
}

function judge(server, name, samples) {
  const near = (share, figure) => {
    const end = Math.ceil(samples.length * share);
    const some = samples.slice(Math.max(0, end - Math.ceil(samples.length / 10)), end);
    return median(some.map((sample) => sample[name][figure]));
  };
  const growth = near(1, "KiB") - near(0.5, "KiB");
  const moreDescriptors = near(1, "descriptors") - near(0.5, "descriptors");
  // A process that was replaced would have taken its leak with it.
  const lasted = samples[0][name].pids.every((pid) => samples.at(-1)[name].pids.includes(pid));
  // Each process of a pool has a page cache of its own, which swells and empties.
  const allowed = MOST_GROWTH_KIB * Math.max(1, samples[0][name].pids.length / 2);
  const flat = lasted && growth <= allowed && moreDescriptors <= MOST_MORE_DESCRIPTORS;
  if (!flat) process.exitCode = 1;
  return {
    server,
    program: name,
    "KiB at a tenth": near(0.1, "KiB"),
    "at half": near(0.5, "KiB"),
    "at the end": near(1, "KiB"),
    growth,
    target: `${allowed} or less`,
    "more descriptors": moreDescriptors,
    verdict: flat ? "flat" : lasted ? "GROWS" : "WAS REPLACED",
  };
}

const rows = [];
for (const server of servers) rows.push(...(await measure(server)));
printTable(rows);
