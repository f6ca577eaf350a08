// What previews cost the server: assets, first loads, pages and memory, beside the Node baseline,
// a static file and a FastCGI program that does nothing. BENCH_ROUNDS trades time for steadier
// figures, and BENCH_ONLY picks some of assets, page and loads.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import http from "node:http";

import { send } from "../support/http.js";
import { processesNamed } from "../support/processes.js";
import { servers } from "../support/saferoom.js";
import { Project } from "../support/suite.js";
import { startBaseline } from "./baseline.js";
import { deployWithFloor } from "./floor.js";
import { Inputs } from "./inputs.js";
import { cpuMicroseconds, interleave, load, memoryMiB, printTable, sum } from "./measure.js";

const rounds = Number(process.env.BENCH_ROUNDS ?? 3);
const PORT = 5173;
const BROWSER = { "Accept-Encoding": "gzip, deflate, br, zstd" };
const as = (destination) => ({ ...BROWSER, "Sec-Fetch-Dest": destination });
const ASSETS = [
  { size: "2 KB", bytes: 2000, target: { lighttpd: 3, apache: 2.5 } },
  { size: "50 KB", bytes: 50_000, target: { lighttpd: 4, apache: 3.5 } },
  { size: "2 MB", bytes: 2_000_000, target: { lighttpd: 3.5, apache: 10 } },
];
const APPS = [
  { name: "100 files, 2 MB", files: 100, bytes: 2_000_000, revs: 4 },
  { name: "100 files, 200 KB", files: 100, bytes: 200_000, revs: 4 },
  { name: "3 files, 6 KB", files: 3, bytes: 6000, revs: 30 },
];

/** Writes `files`, serves them, and gives the new rev's root. */
async function publish(project, files) {
  await project.api.write(project.name, files);
  await project.ok("PUT", `/ports/${PORT}`, {});
  const link = await project.ok("POST", "/links", { port: PORT, ttl: 3600 });
  return link.content_url.replace(/index\.html$/, "");
}

/** Checks one reply, and gives a function that measures many. */
async function underLoad(room, url, headers, bytes) {
  const reply = await send("GET", url, { headers });
  assert.deepEqual([reply.status, reply.bytes.length], [200, bytes]);
  return () => load(url, room.server_pid, { seconds: 1, headers });
}

/** Saferoom's web server and programs, without the responder. */
function memoryOf(room) {
  const responders = processesNamed(room.server_pid, "responder.fcgi");
  return memoryMiB(room.server_pid) - sum(responders.map(memoryMiB));
}

async function assets(server, { saferoom, node }) {
  const inputs = new Inputs("assets");
  const images = ASSETS.map(({ bytes }) => [`${bytes}.png`, inputs.bytes(bytes)]);
  const files = Object.fromEntries(images);
  const [ours, theirs] = await Promise.all(
    [saferoom, node].map(({ api }) => publish(new Project(api), { ...files, "index.html": "" })),
  );
  const rows = [];
  await load(`${theirs}2000.png`, node.server_pid, { headers: as("image") });
  for (const { size, bytes, target } of ASSETS) {
    const name = `${bytes}.png`;
    const plain = { ...as("image"), Host: "static.localhost" };
    await writeFile(`${saferoom.folder}/www/${name}`, files[name]);
    const cases = {
      file: await underLoad(saferoom, `${saferoom.preview_origin}/${name}`, plain, bytes),
      node: await underLoad(node, theirs + name, as("image"), bytes),
      saferoom: await underLoad(saferoom, ours + name, as("image"), bytes),
    };
    const cost = await interleave(cases, rounds);
    rows.push({
      ...{ asset: size, "static µs": cost.file.cpu },
      ...{ "Node µs": cost.node.cpu, "Saferoom µs": cost.saferoom.cpu },
      ...{ "requests/s": cost.saferoom.rate, "p99 ms": cost.saferoom.p99 },
      ...{ "times less": cost.node.cpu / cost.saferoom.cpu, target: target[server] },
    });
  }
  printTable(rows);
  if (server !== "lighttpd") return;
  const [used, limit] = [memoryOf(saferoom), memoryMiB(node.server_pid)];
  printTable([{ "Node MiB": limit, "Saferoom MiB": used, "times less": limit / used, target: 10 }]);
}

async function page(server, { saferoom }) {
  const html = `<!doctype html><script type=module>${new Inputs("page").script(2000)}</script>`;
  const url = await publish(new Project(saferoom.api), { "index.html": html });
  const bytes = (await send("GET", url, { headers: as("iframe") })).bytes.length;
  const idle = { "Sec-Fetch-Dest": "iframe", Host: "responder.localhost" };
  const cases = {
    responder: await underLoad(saferoom, `${saferoom.preview_origin}/${bytes}`, idle, bytes),
    saferoom: await underLoad(saferoom, url, as("iframe"), bytes),
  };
  const { responder, saferoom: ours } = await interleave(cases, rounds + 2);
  const cpu = { "responder µs": responder.cpu, "Saferoom µs": ours.cpu };
  printTable([{ "page, bytes": bytes, ...cpu, times: ours.cpu / responder.cpu, target: 1.15 }]);
}

/** Loads a rev as a browser would: its page, then its modules over six connections. */
async function loadRev(agent, root, paths) {
  const get = async (path, destination) => {
    const request = http.get(root + path, { agent, headers: as(destination) });
    const [response] = await once(request, "response");
    assert.equal(response.statusCode, 200);
    await once(response.resume(), "end");
  };
  await get(paths[0], "iframe");
  await Promise.all(paths.slice(1).map((path) => get(path, "script")));
}

/** Gives a function that measures first loads, of revs that are all new and after one edit. */
function firstLoads(room, app) {
  const inputs = new Inputs(app.name);
  return async () => {
    const apps = Array.from({ length: app.revs }, () => [new Project(room.api), inputs.app(app)]);
    const paths = Object.keys(apps[0][1]);
    const measure = async (change) => {
      const agent = new http.Agent({ keepAlive: true, maxSockets: 6 });
      const roots = [];
      for (const [project, files] of apps) roots.push(await publish(project, change(files)));
      const before = cpuMicroseconds(room.server_pid);
      for (const root of roots) await loadRev(agent, root, paths);
      const cpu = (cpuMicroseconds(room.server_pid) - before) / roots.length / 1000;
      agent.destroy();
      return cpu;
    };
    const edit = (files) => ({ [paths[1]]: inputs.script(files[paths[1]].length) });
    return { "all new": await measure((files) => files), "one edit": await measure(edit) };
  };
}

async function loads(server, { saferoom, node }) {
  const ungranted = await deployWithFloor(server, { grants: false });
  const rows = [];
  try {
    for (const app of APPS) {
      const rooms = Object.entries({ node, ungranted, saferoom });
      const cases = Object.fromEntries(rooms.map(([name, room]) => [name, firstLoads(room, app)]));
      if (app === APPS[0]) await interleave(cases, 1);
      const cost = await interleave(cases, rounds);
      const [against, target] = app.files > 3 ? ["node", 0.5] : ["ungranted", 1];
      for (const rev of ["all new", "one edit"]) {
        rows.push({
          ...{ "first load": app.name, rev, "Node ms": cost.node[rev] },
          ...{ "no grants ms": cost.ungranted[rev], "Saferoom ms": cost.saferoom[rev] },
          ...{ against, times: cost.saferoom[rev] / cost[against][rev], target },
        });
      }
    }
  } finally {
    await ungranted.stop();
  }
  printTable(rows);
}

const parts = { assets, page, loads };

for (const server of servers) {
  const saferoom = await deployWithFloor(server, { grants: true });
  const node = await startBaseline(server === "apache" ? { server } : {});
  try {
    console.log(`\n${server}, and Node ${server === "apache" ? "behind it" : "bare"}: server CPU`);
    for (const name of process.env.BENCH_ONLY?.split(",") ?? Object.keys(parts)) {
      await parts[name](server, { saferoom, node });
    }
  } finally {
    await Promise.all([saferoom.stop(), node.stop()]);
  }
}
