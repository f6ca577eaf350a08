// A Saferoom with a scripted model, and the checks that hold of every run.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import { startModel } from "./model.js";
import { statOf } from "./processes.js";
import { program, startSaferoom } from "./saferoom.js";
import { until } from "./wait.js";

export const total = ({ input, output }) => input + output;
export const ofType = (events, type) => events.filter((event) => event.type === type);

/** The run, once `test` is true of it. */
export function runWhen(api, id, test) {
  return until(
    async () => {
      const run = await api.ok("GET", `/diagnoses/${id}`);
      return test(run) && run;
    },
    { every: 10, what: `run ${id}: ${test}` },
  );
}

/** The finished run, with its `events`, after checking that the two agree. */
export async function finished(api, id) {
  const run = await runWhen(api, id, ({ finished_at }) => finished_at);
  const { events } = await api.ok("GET", `/diagnoses/${id}/events`);
  const own = events.filter((event) => !event.kept_from);
  const spent = (side) => own.reduce((sum, { tokens }) => sum + (tokens?.[side] ?? 0), 0);
  const attempt = (event) => `${event.step} ${event.attempt}`;

  assert.deepEqual(
    events.map(({ seq }) => seq),
    events.map((_, index) => index + 1),
  );
  assert.equal(new Set(events.map(({ key }) => key)).size, events.length);
  assert.deepEqual([events.at(-1).status, events.at(-1).error], [run.status, run.error]);
  assert.equal(run.diagnosis !== null, run.status === "succeeded");
  assert.equal(run.error === null, run.status === "succeeded");
  assert.deepEqual(run.tokens, { input: spent("input"), output: spent("output") });
  // Each call that was begun has one outcome.
  assert.deepEqual(
    own.filter(({ tokens }) => tokens).map(attempt),
    ofType(own, "model_request").map(attempt),
  );
  return { ...run, events };
}

/** Every run, newest first. */
export async function allRuns(api) {
  const runs = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await api.ok("GET", `/diagnoses?limit=1000&cursor=${cursor}`);
    runs.push(...page.diagnoses);
    cursor = page.next_cursor;
  }
  return runs;
}

/** With no run under way, the day's account is the sum of its runs' and holds no reservation. */
export async function assertAccountsBalance(api) {
  const budget = await api.ok("GET", "/budget");
  const runs = await allRuns(api);
  const dayStart = Date.parse(budget.resets_at) - 86_400_000;
  const used = (some) => some.reduce((sum, run) => sum + total(run.tokens), 0);
  const today = (time) => runs.filter((run) => Date.parse(run[time]) >= dayStart);
  assert.equal(budget.reserved, 0);
  // The two bounds differ only if a run spanned midnight.
  assert.ok(budget.used >= used(today("created_at")), JSON.stringify(budget));
  assert.ok(budget.used <= used(today("finished_at")), JSON.stringify(budget));
}

/** Stops a worker where it stands, but not while it holds the store's lock against everyone. */
export async function freeze(saferoom, pid) {
  const threads = () => readdirSync(`/proc/${pid}/task`);
  await until(async () => {
    process.kill(pid, "SIGSTOP");
    await until(() => threads().every((id) => statOf(`${pid}/task/${id}`)[0] === "T"), {
      every: 1,
    });
    if (spawnSync("flock", ["-n", path.join(saferoom.data, "store"), "true"]).status === 0)
      return true;
    process.kill(pid, "SIGCONT");
  });
}

let configs = 0;

/** One more worker on the same store, with `settings` changed. Gives {pid, exited, log, stop}. */
export function startWorker(saferoom, { settings = {}, env } = {}) {
  const config = path.join(saferoom.data, `worker-${++configs}.conf`);
  const lines = Object.entries(settings).map(([name, value]) => `${name} = '${value}'\n`);
  writeFileSync(config, readFileSync(saferoom.config, "utf8") + lines.join(""));
  const child = spawn(program, ["worker", "--config", config], {
    stdio: ["ignore", "ignore", "pipe"],
    env: { ...process.env, SAFEROOM_MODEL_KEY: "", ...saferoom.model?.env, ...env },
  });
  const exited = once(child, "close");
  const abandon = () => child.kill("SIGKILL");
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  process.on("exit", abandon);
  child.on("close", () => process.off("exit", abandon));
  return {
    pid: child.pid,
    exited,
    log: () => log,
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const ending = await exited;
      assert.doesNotMatch(log, /Sanitizer|runtime error:|Assertion .* failed/);
      return ending;
    },
  };
}

/**
 * Saferoom and a model, with one error stored. Gives what `startSaferoom` does, and:
 *
 *     model, errorId
 *     start(replies, order)      a run on that error, answered from a script: {id, calls}
 *     diagnose(replies, order)   the same, once finished, with the run and its events
 *
 * With `ownWorkers`, the worker that `saferoom dev` starts is frozen until the end.
 */
export async function startRig(protocol, { server, settings, ownWorkers } = {}) {
  const model = await startModel(protocol);
  const saferoom = await startSaferoom({
    server,
    env: model.env,
    settings: { ...model.settings, "diagnoses.daily_tokens": 100_000_000, ...settings },
  }).catch(async (error) => {
    await model.close();
    throw error;
  });
  const { api } = saferoom;
  const { ids } = await api.ok("POST", "/errors", {
    message: "checkout failed: connection refused",
    source: "checkout",
    stack: "Error: refused\n    at charge (/srv/checkout/pay.js:41:9)",
  });
  if (ownWorkers) await freeze(saferoom, saferoom.worker_pid);

  async function start(replies, { question = "", ...subject } = {}) {
    const script = model.script(replies);
    const { id } = await api.ok("POST", "/diagnoses", {
      ...(Object.keys(subject).length ? subject : { error_id: ids[0] }),
      question: script.question + question,
    });
    return { id, calls: script.calls };
  }

  return {
    ...saferoom,
    model,
    errorId: ids[0],
    start,
    async diagnose(replies, order) {
      const { id, calls } = await start(replies, order);
      const run = await finished(api, id);
      assert.deepEqual(model.faults.splice(0), []);
      return { ...run, calls };
    },
    async stop() {
      if (ownWorkers) process.kill(saferoom.worker_pid, "SIGCONT");
      await model.close();
      await saferoom.stop();
      assert.deepEqual(model.faults, []);
    },
  };
}
