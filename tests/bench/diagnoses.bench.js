// The runner's own costs, against a model on loopback that answers at once.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import path from "node:path";

import { finished, ofType, runWhen, startRig, startWorker } from "../support/diagnoses.js";
import { badDeploy } from "../support/incidents.js";
import { answer, held, overTls, startModel, use } from "../support/model.js";
import { procFile } from "../support/processes.js";
import { until } from "../support/wait.js";
import { Inputs } from "./inputs.js";
import { cpuMicroseconds, median, printTable, sum, timed } from "./measure.js";

/** The errors in the hour that is diagnosed, the groups that they fall in, and the runs at once. */
const SIZES = [
  { name: "small", errors: 100, groups: 5, atOnce: 5 },
  { name: "large", errors: 20_000, groups: 200, atOnce: 50 },
  { name: "ten times", errors: 200_000, groups: 2000, atOnce: 500 },
];
const HOUR_MS = 3600_000;
const lookups = use({ list_groups: {}, search_logs: { limit: 100 } });
const fiveTurns = (last) => (call) => (call.number < 5 ? lookups : last);

const rig = await startRig("openai", { ownWorkers: true });
const { api } = rig;
const rows = new Map();

function report(figure, size, measured, target = "") {
  const blanks = Object.fromEntries(SIZES.map(({ name }) => [name, ""]));
  if (!rows.has(figure)) rows.set(figure, { figure, ...blanks, "target, to large": target });
  rows.get(figure)[size.name] = measured;
}

/** Stores an incident among other errors, in an hour of its own. Gives the order to diagnose it. */
async function storeHour(size) {
  const inputs = new Inputs(size.name);
  const zero = Date.now() - (SIZES.indexOf(size) + 1) * 3 * HOUR_MS;
  const kinds = Array.from({ length: size.groups }, () => ({
    source: inputs.words(1),
    words: inputs.words(4 + inputs.below(6)),
  }));
  const other = ({ source, words }) => ({
    source,
    message: `${words} ${inputs.below(1e6)}`,
    timestamp: new Date(zero - 0.75 * HOUR_MS + inputs.below(HOUR_MS)).toISOString(),
  });
  for (let left = size.errors; left > 0; left -= 10_000) {
    const count = Math.min(left, 10_000);
    await api.ok(
      "POST",
      "/errors",
      Array.from({ length: count }, () => other(inputs.pick(kinds))),
    );
  }
  const { ids } = await api.ok("POST", "/errors", badDeploy(zero));
  return { error_id: ids.at(-900) };
}

/** Runs of 14 steps: the digest, and five turns with two tools after each of four. */
async function stepCosts(size, order) {
  const worker = startWorker(rig);
  await rig.diagnose([answer()], order);
  const cpuBefore = cpuMicroseconds(worker.pid);
  const runs = [];
  for (let i = 0; i < 10; i++) runs.push(await rig.diagnose(fiveTurns(answer()), order));
  const cpu = (cpuMicroseconds(worker.pid) - cpuBefore) / 1000;
  await worker.stop();
  const steps = (run) => run.events.filter(({ key, step }) => key === step);
  const ownTime = (run) => duration(run) - sum(steps(run).map(({ duration_ms }) => duration_ms));
  const perStep = median(runs.map((run) => ownTime(run) / steps(run).length));
  report("ms a step, but for the model and the query", size, perStep, "< 2");
  report(
    "ms of CPU a step, query and HTTP included",
    size,
    cpu / sum(runs.map((run) => steps(run).length)),
    "< 2",
  );
  report("ms for a run of 14 steps", size, median(runs.map(duration)));
}

function duration(run) {
  assert.equal(run.error, null);
  return Date.parse(run.finished_at) - Date.parse(run.started_at);
}

async function builtInTime(size, order) {
  const worker = startWorker(rig, { settings: { "model.url": "", "model.name": "" } });
  const times = [];
  for (let i = 0; i < 5; i++) {
    times.push(duration(await finished(api, (await api.ok("POST", "/diagnoses", order)).id)));
  }
  await worker.stop();
  report("ms for the built-in analysis", size, median(times));
}

async function cancelTime() {
  const worker = startWorker(rig);
  const times = [];
  for (let i = 0; i < 10; i++) {
    const { id, calls } = await rig.start([held().reply]);
    await until(() => calls.length);
    times.push(
      await timed(async () => {
        await api.ok("POST", `/diagnoses/${id}/cancel`);
        await until(() => calls[0].aborted, { every: 1 });
      }),
    );
  }
  await worker.stop();
  report("ms from a cancel to the call's abort, at worst", SIZES[0], Math.max(...times), "< 1000");
}

/** Each run is held in its fifth call, with four turns of full results behind it. */
async function memoryAtOnce(size, order, scheme, model, settings) {
  const worker = startWorker(rig, {
    settings: { ...settings, "diagnoses.concurrency": size.atOnce },
  });
  const gate = held();
  const runs = [];
  for (let i = 0; i < size.atOnce; i++) {
    const { question, calls } = model.script(fiveTurns(gate.reply));
    runs.push({ calls, ...(await api.ok("POST", "/diagnoses", { ...order, question })) });
  }
  await until(() => runs.every(({ calls }) => calls.length === 5), { timeout: 120_000 });
  gate.release(answer());
  for (const { id } of runs) duration(await runWhen(api, id, (run) => run.finished_at));
  const peak = (/^VmHWM:\s+(\d+)/m.exec(procFile(worker.pid, "status"))[1] * 1024) / 1e6;
  report(`MB at the peak of 5, 50 and 500 runs at once, ${scheme}`, size, peak, "< 50");
  await worker.stop();
}

async function pickUpTime() {
  const worker = startWorker(rig);
  const { id, calls } = await rig.start([held().reply]);
  await until(() => calls.length);
  const other = startWorker(rig);
  await worker.stop("SIGKILL");
  const diedAt = Date.now();
  const [failure] = ofType((await finished(api, id)).events, "step_failed");
  report(
    "s until a dead worker's run is picked up",
    SIZES[0],
    (Date.parse(failure.at) - diedAt) / 1000,
    "< 15",
  );
  await other.stop();
}

// With the system's certificates too, as when calling a real provider.
const secure = await startModel("openai", overTls(rig.data));
const bundle = path.join(rig.data, "tls.pem");
const overHttps = { "model.url": `https://127.0.0.1:${secure.port}/v1`, "model.ca_file": bundle };
appendFileSync(bundle, readFileSync("/etc/ssl/certs/ca-certificates.crt"));

const orders = [];
for (const size of SIZES) {
  orders.push(await storeHour(size));
  await stepCosts(size, orders.at(-1));
  await builtInTime(size, orders.at(-1));
}
// What a run holds is cut to a fixed size, which the incident alone fills.
for (const size of SIZES) await memoryAtOnce(size, orders[0], "http", rig.model);
for (const size of SIZES.slice(0, 2))
  await memoryAtOnce(size, orders[0], "https", secure, overHttps);
secure.close();
await cancelTime();
await pickUpTime();
await rig.stop();
console.log("Errors in the hour: 100, 20,000 and 200,000, besides the incident's own");
printTable([...rows.values()]);
