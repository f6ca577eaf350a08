// How long a backup, a restore and giving space back take, and what a writer notices of them.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { rmSync, statSync } from "node:fs";

import { run } from "../support/programs.js";
import { makeFolder, program, startSaferoom } from "../support/saferoom.js";
import { Project } from "../support/suite.js";
import { until } from "../support/wait.js";
import { percentile, printTable, timed } from "./measure.js";

const STORE_MIB = 256;
const FILE_MIB = 4;

const data = await makeFolder();
const room = await startSaferoom({ data });
const [bulk, busy] = [new Project(room.api), new Project(room.api)];
const rows = [];

async function saferoom(...args) {
  const { status, stderr } = await run(program, [...args, "--config", room.config]);
  assert.equal(status, 0, stderr);
}

async function underWrites(name, work) {
  const waits = [];
  let working = true;
  const duration = timed(work).finally(() => (working = false));
  while (working) waits.push(await timed(() => busy.put("a", `${waits.length}`)));
  rows.push({
    [`A store of ${STORE_MIB} MiB`]: name,
    ms: await duration,
    "write p99, ms": percentile(waits, 0.99),
    "slowest write, ms": percentile(waits, 1),
    "target, ms": 100,
  });
}

for (let i = 0; i < STORE_MIB / FILE_MIB; i++) await bulk.put(i, randomBytes(FILE_MIB << 20));
await underWrites("backup", () => saferoom("backup", `${data}/backup.db`));
await underWrites("delete its project", () => bulk.ok("DELETE", ""));
await underWrites("start a worker, which shrinks it", () => {
  process.kill(room.worker_pid);
  const isSmall = () => statSync(`${data}/store/saferoom.db`).size < (STORE_MIB << 20) / 10;
  return until(isSmall, { timeout: 300_000 });
});
await room.stop();
const ms = await timed(() => saferoom("restore", `${data}/backup.db`));
printTable([...rows, { [`A store of ${STORE_MIB} MiB`]: "restore", ms }]);
rmSync(data, { recursive: true });
