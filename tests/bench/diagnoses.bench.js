// The runner's own costs, against a model on loopback that answers at once.
import { appendFileSync, readFileSync } from "node:fs";
import path from "node:path";

import { finished, ofType, startRig, startWorker } from "../support/diagnoses.js";
import { badDeploy } from "../support/incidents.js";
import { answer, held, overTls, startModel, use } from "../support/model.js";
import { procFile } from "../support/processes.js";
import { until } from "../support/wait.js";
import { cpuMicroseconds, median, printTable, sum, timed } from "./measure.js";

const lookups = use({ list_groups: {}, search_logs: { limit: 100 } });
const rig = await startRig("openai", { ownWorkers: true });
const { api } = rig;
const { ids } = await api.ok("POST", "/errors", badDeploy(Date.now() - 3600_000));
const error_id = ids.at(-200);
const rows = [];
const report = (figure, measured, target) => rows.push({ figure, measured, target });

/** Thirty runs of 14 steps: the digest, and five turns with two tools after each of four. */
async function stepCosts(worker) {
  const cpuBefore = cpuMicroseconds(worker.pid);
  const runs = [];
  for (let i = 0; i < 30; i++) {
    runs.push(await rig.diagnose(({ number }) => (number < 5 ? lookups : answer()), { error_id }));
  }
  const cpu = (cpuMicroseconds(worker.pid) - cpuBefore) / 1000;
  const steps = (run) => run.events.filter(({ key, step }) => key === step);
  const ownTime = (run) =>
    Date.parse(run.finished_at) -
    Date.parse(run.started_at) -
    sum(steps(run).map(({ duration_ms }) => duration_ms));
  report(
    "ms a step, but for the model and the query",
    median(runs.map((run) => ownTime(run) / steps(run).length)),
    "< 2",
  );
  report(
    "ms of CPU a step, query and HTTP included",
    cpu / sum(runs.map((run) => steps(run).length)),
    "< 2",
  );
}

async function cancelTime() {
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
  report("ms from a cancel to the call's abort, at worst", Math.max(...times), "< 1000");
}

/** Each run is held in its fifth call, with four turns of full results behind it. */
async function memoryOfFifty(scheme, model, settings) {
  const worker = startWorker(rig, { settings });
  const gate = held();
  const runs = [];
  for (let i = 0; i < 50; i++) {
    const { question, calls } = model.script(({ number }) => (number < 5 ? lookups : gate.reply));
    runs.push({ calls, ...(await api.ok("POST", "/diagnoses", { error_id, question })) });
  }
  await until(() => runs.every(({ calls }) => calls.length === 5));
  gate.release(answer());
  for (const { id } of runs) await finished(api, id);
  const peak = (/^VmHWM:\s+(\d+)/m.exec(procFile(worker.pid, "status"))[1] * 1024) / 1e6;
  report(`MB resident at the peak of 50 runs at once, ${scheme}`, peak, "< 50");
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
    (Date.parse(failure.at) - diedAt) / 1000,
    "< 15",
  );
  await other.stop();
}

const worker = startWorker(rig);
await stepCosts(worker);
await cancelTime();
await worker.stop();
await memoryOfFifty("http", rig.model, {});

// With the system's certificates too, as when calling a real provider.
const secure = await startModel("openai", overTls(rig.data));
const bundle = path.join(rig.data, "tls.pem");
appendFileSync(bundle, readFileSync("/etc/ssl/certs/ca-certificates.crt"));
await memoryOfFifty("https", secure, {
  "model.url": `https://127.0.0.1:${secure.port}/v1`,
  "model.ca_file": bundle,
});
secure.close();
await pickUpTime();
await rig.stop();
printTable(rows);
