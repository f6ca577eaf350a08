// Budgets, deadlines and the queue, and how the worker is set up to reach its model.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, afterEach, before, describe, test } from "node:test";

import {
  assertAccountsBalance,
  finished,
  ofType,
  runWhen,
  startRig,
  startWorker,
} from "../support/diagnoses.js";
import { listen } from "../support/http.js";
import { answer, held, MODEL_KEY, overTls, startModel, use } from "../support/model.js";
import { processTree, procFile } from "../support/processes.js";
import { until } from "../support/wait.js";

const costing = (input, reply = answer()) => ({ ...reply, usage: { input, output: 0 } });

/** Gives the test a Saferoom of its own. */
async function rigFor(t, settings) {
  const rig = await startRig("openai", { settings });
  t.after(() => rig.stop());
  return rig;
}

/** A day's budget starts again at midnight, so a test of one must not run across it. */
const awayFromMidnight = () => until(() => Date.now() % 86_400_000 < 86_380_000);

test("a spent day has its own code, until an admin raises the budget", async (t) => {
  await awayFromMidnight();
  const { api, diagnose } = await rigFor(t, { "diagnoses.daily_tokens": 50_000 });
  await diagnose([costing(38_000)]);
  const thrifty = await diagnose([costing(11_000)]);
  assert.deepEqual([thrifty.status, thrifty.calls[0].body.tools], ["succeeded", undefined]);
  const refused = await diagnose([answer()]);
  assert.deepEqual([refused.error.code, refused.calls.length], ["daily_budget_spent", 0]);

  const { resets_at, ...budget } = await api.ok("PUT", "/budget", { limit: 80_000 });
  assert.deepEqual(budget, { limit: 80_000, used: 49_000, reserved: 0, left: 31_000 });
  assert.ok(resets_at.endsWith("T00:00:00.000Z") && refused.error.message.includes(resets_at));
  const retry = await api.ok("POST", `/diagnoses/${refused.id}/retry`);
  assert.equal((await finished(api, retry.id)).status, "succeeded");
  await assertAccountsBalance(api);
});

test("calls cannot reserve more than the day has, and the rest wait their turn", async (t) => {
  await awayFromMidnight();
  const { api, start } = await rigFor(t, { "diagnoses.daily_tokens": 20_000 });
  const gate = held();
  const started = [];
  for (let i = 0; i < 5; i++) started.push(await start([gate.reply]));
  for (const { id } of started.slice(3))
    await runWhen(api, id, ({ phase }) => phase === "waiting_to_retry");
  const { reserved } = await api.ok("GET", "/budget");
  assert.ok(reserved > 3 * 4096 && reserved <= 20_000);
  gate.release(costing(100));
  for (const { id } of started) assert.equal((await finished(api, id)).status, "succeeded");
});

test("one repeated error cannot take the day's budget from the rest", async (t) => {
  await awayFromMidnight();
  const { api, diagnose } = await rigFor(t, { "diagnoses.daily_tokens": 480_000 });
  const flood = Array.from({ length: 77 }, (_, i) => ({
    message: `cache miss storm on shard ${i}`,
  }));
  const others = ["disk is full", "certificate has expired", "queue is stuck"].map((message) => ({
    message,
  }));
  const { ids } = await api.ok("POST", "/errors", [...flood, ...others]);
  const runs = [];
  for (const error_id of ids) runs.push(await diagnose([costing(20_000)], { error_id }));
  assert.deepEqual(
    runs.map((run) => run.error?.code),
    [...[...Array(12), ...Array(65).fill("group_budget_spent"), ...Array(3)]],
  );
  // Nor does it crowd them out of the digest.
  const { groups } = ofType(runs[0].events, "evidence")[0].result;
  assert.deepEqual(
    groups.map(({ count }) => count),
    [77, 1, 1, 1, 1],
  );
});

test("a small budget cuts the last turn to fit, and says so", async (t) => {
  const { api, diagnose } = await rigFor(t, {
    "diagnoses.run_tokens": 16_000,
    "model.output_tokens": 1000,
  });
  const lines = Array.from({ length: 40 }, (_, i) => ({
    message: "wide ".repeat(60),
    fingerprint: `${i}`,
  }));
  await api.ok("POST", "/errors", lines);
  const calls = Array(8).fill({ name: "list_groups", input: {} });
  const run = await diagnose([{ calls }, answer()]);
  const last = ofType(run.events, "model_request")[1];
  assert.equal(run.status, "succeeded");
  assert.ok(run.calls[0].usage.input + 50 + last.reserved.input + last.reserved.output <= 16_000);
  assert.match(run.calls[1].text, /list_groups.*\d more results and notes were left out/);
});

test("the deadline aborts the call, and has its own code", async (t) => {
  const { api, diagnose } = await rigFor(t, { "diagnoses.deadline": "3 s" });
  const run = await diagnose([held().reply]);
  assert.equal(run.error.code, "deadline_exceeded");
  assert.ok(run.finished_at >= run.deadline_at && run.tokens.input > 0);
  await until(() => run.calls[0].aborted);
  await assertAccountsBalance(api);
});

test("a full queue refuses more, and retrying twice makes one run", async (t) => {
  const { api, start, errorId } = await rigFor(t, {
    "diagnoses.queue": 1,
    "diagnoses.concurrency": 1,
  });
  const running = await start([held().reply]);
  await until(() => running.calls.length);
  const queued = await start([]);
  const listed = async (status) => (await api.ok("GET", `/diagnoses?status=${status}`)).diagnoses;
  const [newer, older] = await listed("running,queued");
  assert.deepEqual([newer.id, older.id], [queued.id, running.id]);
  assert.deepEqual(await listed("queued,failed").then((runs) => runs.map((run) => run.id)), [
    queued.id,
  ]);
  assert.match(newer.subject.title, /checkout failed/);
  assert.equal(newer.token_budget, 96_000);
  const refused = await api.call("POST", "/diagnoses", { error_id: errorId });
  assert.deepEqual(
    [refused.status, refused.json.code, refused.headers["retry-after"]],
    [429, "queue_full", "30"],
  );
  await api.ok("POST", `/diagnoses/${queued.id}/cancel`);
  const retry = () => api.ok("POST", `/diagnoses/${queued.id}/retry`);
  const { id } = await retry();
  assert.equal((await retry()).id, id);
});

test("the key is in no file, and in no environment but dev's, across a restart", async (t) => {
  const rig = await rigFor(t, { "diagnoses.lease": "200 ms" });
  const { id, calls } = await rig.start([use({ list_groups: {} }), held().reply]);
  await until(() => calls.length === 2);
  const holders = processTree(rig.pid).filter((pid) =>
    procFile(pid, "environ").includes(MODEL_KEY),
  );
  assert.deepEqual(
    holders.filter((pid) => pid !== rig.pid),
    [],
  );
  process.kill(rig.worker_pid, "SIGKILL");
  assert.equal((await finished(rig.api, id)).error.code, "ambiguous_step_outcome");
  const store = path.join(rig.data, "store");
  const files = readdirSync(store).filter((name) => name.startsWith("saferoom.db"));
  for (const file of [rig.config, ...files.map((name) => path.join(store, name))]) {
    assert.ok(!readFileSync(file).includes(MODEL_KEY), file);
  }
});

describe("a worker's model settings", () => {
  let rig, worker;
  before(async () => {
    rig = await startRig("openai", {
      ownWorkers: true,
      settings: { "diagnoses.retry_delay": "1 ms" },
    });
  });
  afterEach(() => worker.stop());
  after(() => rig.stop());

  test("the key can be in a private file, as an editor saves it", async () => {
    const file = path.join(rig.data, "model.key");
    writeFileSync(file, `\ufeff${MODEL_KEY}\r\n`, { mode: 0o600 });
    const settings = {
      "model.key_file": file,
      "model.url": `${rig.model.settings["model.url"]}/`,
      "model.output_field": "max_completion_tokens",
    };
    worker = startWorker(rig, { settings, env: { SAFEROOM_MODEL_KEY: "not this one" } });
    const { status, calls } = await rig.diagnose([answer()]);
    assert.equal(status, "succeeded");
    assert.deepEqual(
      [calls[0].body.max_completion_tokens, calls[0].body.max_tokens],
      [4096, undefined],
    );
  });

  test("a worker with bad settings does not start, and says why", async () => {
    for (const [settings, complaint] of [
      [{ "model.protocol": "gemini" }, /model\.protocol is openai or anthropic/],
      [{ "model.name": "" }, /both model\.url and model\.name/],
      [{ "model.url": "127.0.0.1:1/v1" }, /http or https URL/],
      [{ "model.url": "http://me:hunter2@127.0.0.1:1/v1" }, /no credentials/],
      [{ "model.key_file": "missing.key" }, /missing\.key: No such file/],
      [{ "model.key_file": rig.config }, /key, and nothing else/],
    ]) {
      worker = startWorker(rig, { settings });
      assert.deepEqual(await worker.exited, [1, null]);
      assert.match(worker.log(), complaint);
      assert.doesNotMatch(worker.log(), /hunter2/);
    }
  });

  test("a server that is not there costs nothing", async () => {
    const { port, close } = await listen(() => {});
    await close();
    worker = startWorker(rig, { settings: { "model.url": `http://127.0.0.1:${port}/v1` } });
    const run = await rig.diagnose([]);
    assert.deepEqual([run.error.code, run.attempt, run.tokens.input], ["model_unreachable", 4, 0]);
  });

  test("a call that takes too long is given up, and tried again", async () => {
    worker = startWorker(rig, { settings: { "model.timeout": "1 s" } });
    const run = await rig.diagnose(({ number }) => (number === 1 ? held().reply : answer()));
    assert.equal(run.status, "succeeded");
    assert.match(ofType(run.events, "step_failed")[0].error.message, /Timeout/);
  });

  test("https is verified, against model.ca_file if there is one", async (t) => {
    const secure = await startModel("openai", overTls(rig.data));
    t.after(() => secure.close());
    const { question, calls } = secure.script([answer()]);
    const order = { error_id: rig.errorId, question };
    const diagnose = async () =>
      finished(rig.api, (await rig.api.ok("POST", "/diagnoses", order)).id);
    const settings = { "model.url": `https://127.0.0.1:${secure.port}/v1` };

    worker = startWorker(rig, { settings });
    const refused = await diagnose();
    assert.deepEqual(
      [refused.error.code, refused.attempt, calls.length],
      ["model_unreachable", 1, 0],
    );
    await worker.stop();
    worker = startWorker(rig, { settings: { ...settings, "model.ca_file": "tls.pem" } });
    assert.equal((await diagnose()).status, "succeeded");
  });
});
