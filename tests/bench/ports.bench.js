// What ports cost through REST: a write by the size of its port, the agent's calls, and a crowd.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { openProject } from "../support/ports.js";
import { servers, startSaferoom } from "../support/saferoom.js";
import { cpuMicroseconds, median, memoryMiB, printTable, timed } from "./measure.js";

const ROUNDS = 300;
const CROWD = 2000;

function app(count, size) {
  const names = Array.from({ length: count - 1 }, (_, i) => `src/${i}.js`);
  const script = () => `export default "${randomBytes(size / 2 - 10).toString("hex")}";`;
  return {
    "index.html": names.map((name) => `<script type=module src=${name}></script>`).join("\n"),
    ...Object.fromEntries(names.map((name) => [name, script()])),
  };
}

async function serveApp(saferoom, count, size = 1000) {
  const project = await openProject(saferoom.api, app(count, size));
  await project.serve();
  return project;
}

/** Takes turns between the calls, and gives each one's median time and mean server CPU. */
async function compare(saferoom, calls, rounds) {
  const samples = Object.entries(calls).map(([name, call]) => ({ name, call, times: [], cpu: 0 }));
  for (let turn = 0; turn < 10; turn++) {
    for (const sample of samples) {
      const before = cpuMicroseconds(saferoom.server_pid);
      for (let i = 0; i < rounds / 10; i++) sample.times.push(await timed(sample.call));
      sample.cpu += cpuMicroseconds(saferoom.server_pid) - before;
    }
  }
  return samples.map(({ name, times, cpu }) => ({
    call: name,
    "median ms": median(times),
    "server CPU µs": cpu / times.length,
  }));
}

async function agentCalls(saferoom) {
  const [small, large] = [await serveApp(saferoom, 4), await serveApp(saferoom, 400)];
  const write = (project) => () => project.put("src/0.js", randomBytes(500).toString("hex"));
  const entries = Array.from({ length: 500 }, (_, i) => ({ level: "log", text: `line ${i}` }));
  const heavy = app(400, 20_000);
  await large.report({ rev: 1, entries });
  const quick = {
    "write, 4-file port": write(small),
    "write, 400-file port (target: the same)": write(large),
    "poll for events": () => small.events("since=1"),
    "read 500 console lines": () => large.logs(),
    "serve 4 files": () => small.serve(),
  };
  const slow = {
    "serve 400 files": () => large.serve(),
    "upload and serve 400 files, 8 MB": async () =>
      (await openProject(saferoom.api, heavy)).serve(),
  };
  return [...(await compare(saferoom, quick, ROUNDS)), ...(await compare(saferoom, slow, 10))];
}

async function crowd(saferoom) {
  const project = await serveApp(saferoom, 4);
  const idle = memoryMiB(saferoom.server_pid);
  const waits = [];
  for (let i = 0; i < CROWD; i++) {
    waits.push(project.events("since=1&wait_ms=25000"));
    if (i % 100 === 99) await project.events();
  }
  await sleep(500);
  const held = memoryMiB(saferoom.server_pid);
  const cpu = cpuMicroseconds(saferoom.server_pid);
  const told = await timed(() => Promise.all([project.serve(), ...waits]));
  return {
    "waiting viewers": CROWD,
    "KiB each": ((held - idle) * 1024) / CROWD,
    "ms to tell all": told,
    "server CPU ms": (cpuMicroseconds(saferoom.server_pid) - cpu) / 1000,
  };
}

for (const server of servers) {
  const saferoom = await startSaferoom({ server, settings: { "server.processes": 64 } });
  try {
    console.log(`\nPorts under ${server}`);
    if (server === "lighttpd") printTable([await crowd(saferoom)]);
    printTable(await agentCalls(saferoom));
  } finally {
    await saferoom.stop();
  }
}
