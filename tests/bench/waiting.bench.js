// What a crowd of waiting viewers costs under lighttpd, and how soon they all hear of a rev.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import { openProject } from "../support/ports.js";
import { processesNamed } from "../support/processes.js";
import { startSaferoom } from "../support/saferoom.js";
import { cpuMicroseconds, median, memoryMiB, printTable, timed } from "./measure.js";

const CROWDS = (process.env.CROWDS ?? "50,500,5000").split(",").map(Number);
const ROUNDS = 5;

/** A bare socket, so that the clients take little of the cores that they share with the server. */
async function openViewer(saferoom, project) {
  const { token } = await project.ok("POST", "/viewer-tokens", { role: "guest" });
  const { host, port } = new URL(saferoom.app_origin);
  const buffer = Buffer.alloc(4096);
  let hear;
  const socket = connect({
    ...{ host: "127.0.0.1", port },
    onread: { buffer, callback: (length) => hear(buffer.subarray(0, length)) },
  });
  await once(socket, "connect");
  function wait(since) {
    socket.write(
      `GET /api/v1${project.route}/events?since=${since}&wait_ms=25000 HTTP/1.1\r\n` +
        `Host: ${host}\r\nAuthorization: Bearer ${token}\r\n\r\n`,
    );
    return new Promise((resolve) => (hear = resolve));
  }
  return { wait, socket };
}

/** Has every viewer wait, then publishes a rev. */
async function tellAll(saferoom, project, viewers, whileWaiting) {
  const { next } = await project.events();
  const waits = [];
  for (const viewer of viewers) {
    if (waits.push(viewer.wait(next)) % 100 === 0) await project.events();
  }
  await sleep(300);
  const held = whileWaiting();
  const before = cpuMicroseconds(saferoom.server_pid);
  const ms = await timed(() => Promise.all([project.serve(), ...waits]));
  const cpu = cpuMicroseconds(saferoom.server_pid) - before;
  for (const reply of await Promise.all(waits)) assert.match(reply.toString(), /"events":\[\{/);
  return { ms, cpu, held };
}

async function measure(crowd) {
  const saferoom = await startSaferoom({ server: "lighttpd" });
  const viewers = [];
  try {
    const project = await openProject(saferoom.api, { "index.html": "<p>Hello" });
    await project.serve();
    for (let i = 0; i < 200; i++) await project.ok("POST", "/viewer-tokens", { role: "guest" });
    const [program] = processesNamed(saferoom.server_pid, "saferoom-api.fcgi");
    const memory = () => [saferoom.server_pid, program].map((pid) => memoryMiB(pid) * 1048.576);
    const idle = memory();
    while (viewers.length < crowd) viewers.push(await openViewer(saferoom, project));
    const rounds = [];
    while (rounds.length < ROUNDS) rounds.push(await tellAll(saferoom, project, viewers, memory));
    const each = rounds.at(-1).held.map((kilobytes, i) => (kilobytes - idle[i]) / crowd);
    return {
      viewers: crowd,
      "KB each": each[0],
      "in the program": each[1],
      "target KB": 15,
      "ms to tell all": median(rounds.map(({ ms }) => ms)),
      "target ms": 150,
      "server CPU µs each": median(rounds.map(({ cpu }) => cpu)) / crowd,
    };
  } finally {
    viewers.forEach(({ socket }) => socket.destroy());
    await saferoom.stop();
  }
}

const rows = [];
for (const crowd of CROWDS) rows.push(await measure(crowd));
printTable(rows);
