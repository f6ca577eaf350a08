// Workers that are killed, stopped and replaced under their runs.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  allRuns,
  assertAccountsBalance,
  finished,
  freeze,
  ofType,
  runWhen,
  startRig,
  startWorker,
} from "../support/diagnoses.js";
import { buildPreload, quickOrLong } from "../support/faults-site.js";
import { answer, held, protocols, use } from "../support/model.js";
import { servers } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const AMBIGUOUS = "ambiguous_step_outcome";
const lookups = use({ list_groups: {}, search_logs: { query: "refused" } });
const twoTurns = ({ results }) => (results.length ? answer() : lookups);
const STEPS = ["digest", "model:1", "tool:1:1", "tool:1:2", "model:2"];

/** Numbers from 0 to 1, the same each time. */
function seeded(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

/**
 * Checks a finished run against the calls that the model got for it. Only a call that is recorded
 * as ambiguous may have been lost on the way, and none may have come twice.
 */
function assertTrue(run, calls) {
  const own = run.events.filter((event) => !event.kept_from);
  const requests = ofType(own, "model_request").map(({ request }) => JSON.stringify(request));
  const replies = ofType(own, "model_reply");
  const received = calls.map(({ text }) => text);
  assert.deepEqual(received, requests.slice(0, received.length));
  assert.deepEqual(
    replies.map(({ tokens }) => tokens),
    calls.slice(0, replies.length).map(({ usage }) => usage),
  );
  if (run.status === "succeeded") {
    assert.deepEqual(
      run.events.filter(({ key, step }) => key === step).map(({ key }) => key),
      STEPS,
    );
    assert.equal(requests.length, replies.length);
  } else {
    assert.equal(run.error.code, AMBIGUOUS);
    assert.match(run.error.message, /retry is safe/);
    assert.equal(requests.length, replies.length + 1);
    assert.equal(ofType(own, "step_failed")[0].step, run.step);
  }
}

// The quick form gives each protocol one of the servers, and shares the 200 kills between them.
const pairings = quickOrLong(
  protocols.map((protocol, index) => [protocol, servers[index % servers.length]]),
  protocols.flatMap((protocol) => servers.map((server) => [protocol, server])),
);
const KILLS = quickOrLong(100, 200);

function crashTests(protocol, server) {
  let rig, api, shim;
  const workers = [];
  const settled = async () => (await allRuns(api)).every((run) => run.finished_at);

  function hire(options) {
    workers.push(startWorker(rig, options));
    return workers.at(-1);
  }

  function hireDoomed(point, fate) {
    const preload = { LD_PRELOAD: shim, ASAN_OPTIONS: "verify_asan_link_order=0" };
    return hire({ env: { ...preload, TRAP_AT_LOCK: point, TRAP_FATE: fate } });
  }

  before(async () => {
    const settings = { "diagnoses.lease": "50 ms" };
    rig = await startRig(protocol, { server, ownWorkers: true, settings });
    api = rig.api;
    shim = buildPreload("lock_trap", rig.data);
  });
  afterEach(() => Promise.all(workers.splice(0).map((worker) => worker.stop("SIGKILL"))));
  after(() => rig.stop());

  test("killed just before and just after every write", async () => {
    const endings = [];
    for (let point = 1, killed = true; killed; point++) {
      const { id, calls } = await rig.start(twoTurns);
      const victim = hireDoomed(point, "kill");
      killed = false;
      victim.exited.then(() => (killed = true));
      await runWhen(api, id, (run) => killed || run.finished_at);
      await victim.stop("SIGKILL");
      killed = !(await api.ok("GET", `/diagnoses/${id}`)).finished_at;

      const rescuer = hire();
      const run = await finished(api, id);
      assertTrue(run, calls);
      endings.push(run.error ? `${run.step} after ${calls.length} calls` : "succeeded");
      if (run.error) {
        const made = calls.length;
        const retry = await finished(api, (await api.ok("POST", `/diagnoses/${id}/retry`)).id);
        assert.equal(retry.status, "succeeded");
        assertTrue(retry, calls.slice(made));
      }
      await rescuer.stop("SIGKILL");
    }
    // A claim, two writes for each of five steps, and a point on either side of each.
    assert.equal(endings.length, 22, endings.join());
    assert.deepEqual(
      endings.filter((ending) => ending !== "succeeded"),
      [
        ...["model:1 after 0 calls", "model:1 after 1 calls"],
        ...["model:2 after 1 calls", "model:2 after 2 calls"],
      ],
    );
    await assertAccountsBalance(api);
  });

  test(`killed at ${KILLS} random moments, with many runs under way`, async (t) => {
    const random = seeded(20270102);
    const started = [];
    const slowly = (call) => sleep(random() * 4).then(() => twoTurns(call));
    const hasStarted = async ({ id }) => (await api.ok("GET", `/diagnoses/${id}`)).started_at;
    let kills = 0;

    async function keepKilling() {
      while (kills++ < KILLS) {
        const batch = [await rig.start(slowly), await rig.start(slowly)];
        started.push(...batch);
        const victim = hire();
        await until(() => hasStarted(batch[0]), { every: 2 });
        await sleep(random() * 25);
        await victim.stop("SIGKILL");
      }
    }

    await Promise.all([keepKilling(), keepKilling()]);
    hire();
    await until(settled, { every: 100, timeout: 120_000 });
    const count = { runs: started.length, resumed: 0, ambiguous: 0 };
    for (const { id, calls } of started) {
      const run = await finished(api, id);
      assertTrue(run, calls);
      count.resumed += ofType(run.events, "started").length > 1;
      count.ambiguous += run.status === "failed";
    }
    t.diagnostic(JSON.stringify(count));
    assert.ok(count.resumed > 0 && count.ambiguous > 0, "the kills hit both kinds of step");
    await assertAccountsBalance(api);
  });

  test("a worker that lost its lease can write nothing", async () => {
    const late = held();
    const calling = await rig.start([late.reply]);
    const pause = { status: 503, headers: { "retry-after": "2" } };
    const waiting = await rig.start([pause, answer()]);
    const sleeper = hire();
    await until(() => calling.calls.length);
    await runWhen(api, waiting.id, ({ phase }) => phase === "waiting_to_retry");
    await freeze(rig, sleeper.pid);

    const other = hire({ settings: { "diagnoses.lease": "1 min" } });
    const earlier = [await finished(api, calling.id), await finished(api, waiting.id)];
    const budget = await api.ok("GET", "/budget");
    assert.equal(earlier[0].error.code, AMBIGUOUS);
    assert.equal(earlier[1].status, "succeeded");
    await other.stop();
    late.release(answer());
    process.kill(sleeper.pid, "SIGCONT");
    // It records every call that it has before it exits.
    assert.deepEqual(await sleeper.stop(), [0, null]);
    assert.deepEqual([await finished(api, calling.id), await finished(api, waiting.id)], earlier);
    assert.deepEqual(await api.ok("GET", "/budget"), budget);
    assert.deepEqual([calling.calls.length, waiting.calls.length], [1, 2]);
  });

  test("a step that hangs holds up neither heartbeats nor a cancel", async () => {
    const calling = await rig.start([held().reply]);
    // Four writes bring the first run to its call, and two more the second to its evidence.
    hireDoomed(12, "hang");
    await until(() => calling.calls.length);
    const { id } = await rig.start([]);
    const stuck = await runWhen(api, id, ({ step }) => step === "digest");
    const later = await runWhen(
      api,
      id,
      (run) => Date.parse(run.heartbeat_at) > Date.parse(stuck.heartbeat_at) + 200,
    );
    assert.deepEqual([later.phase, later.step], ["collecting_evidence", "digest"]);
    await api.ok("POST", `/diagnoses/${calling.id}/cancel`);
    await until(() => calling.calls[0].aborted);
    await api.ok("POST", `/diagnoses/${id}/cancel`);
  });

  test("a worker that was only paused keeps a run that no other took", async () => {
    const reply = held();
    const { id, calls } = await rig.start([reply.reply]);
    const worker = hire();
    await until(() => calls.length);
    await freeze(rig, worker.pid);
    const { heartbeat_at } = await api.ok("GET", `/diagnoses/${id}`);
    await until(() => Date.now() > Date.parse(heartbeat_at) + 200);
    process.kill(worker.pid, "SIGCONT");
    reply.release(answer());
    assert.equal((await finished(api, id)).status, "succeeded");
  });

  test("SIGTERM lets the call finish under a live lease, then hands the run on", async () => {
    const reply = held();
    const { id, calls } = await rig.start([reply.reply, answer()]);
    const leaving = hire({ settings: { "diagnoses.lease": "1 min" } });
    await until(() => calls.length);
    const { heartbeat_at } = await api.ok("GET", `/diagnoses/${id}`);
    const stopped = leaving.stop();
    await runWhen(api, id, (run) => run.heartbeat_at > heartbeat_at);
    reply.release(lookups);
    assert.deepEqual(await stopped, [0, null]);
    hire();
    const run = await finished(api, id);
    assert.equal(run.status, "succeeded");
    assertTrue(run, calls);
  });

  test("workers share the queue, each up to its limit", async () => {
    const gate = held();
    const started = [];
    for (let i = 0; i < 7; i++) started.push(await rig.start([gate.reply]));
    for (let i = 0; i < 3; i++)
      hire({ settings: { "diagnoses.concurrency": 2, "diagnoses.lease": "1 min" } });
    await until(() => started.filter(({ calls }) => calls.length).length === 6);
    const last = await api.ok("GET", `/diagnoses/${started[6].id}`);
    assert.equal(last.status, "queued");
    gate.release(answer());
    const runs = await Promise.all(started.map(({ id }) => finished(api, id)));
    assert.ok(runs.every(({ status }) => status === "succeeded"));
    assert.equal(new Set(runs.map(({ events }) => events[1].worker)).size, 3);
  });

  test("a run goes on under another model, from its evidence", async () => {
    const pause = { status: 503, headers: { "retry-after": "600" } };
    const { id, calls } = await rig.start([lookups, pause, answer()]);
    const first = hire();
    await runWhen(api, id, ({ phase }) => phase === "waiting_to_retry");
    await first.stop();
    await api.ok("POST", `/diagnoses/${id}/cancel`);
    const retry = await api.ok("POST", `/diagnoses/${id}/retry`);
    hire({ settings: { "model.name": "another" } });
    assert.equal((await finished(api, retry.id)).diagnosis.model, "another");
    assert.deepEqual(
      calls[2].body.messages.map(({ role }) => role),
      protocol === "openai" ? ["system", "user"] : ["user"],
    );
    assert.match(calls[2].text, /search_logs/);
  });

  test("a queued run says when a worker was last seen, and can be cancelled", async () => {
    const { id } = await rig.start([]);
    const run = await runWhen(api, id, ({ notice }) =>
      /No worker has been seen since/.test(notice),
    );
    assert.equal(run.status, "queued");
    assert.ok(run.worker_seen_at <= run.created_at && run.notice.includes(run.worker_seen_at));
    assert.equal((await api.ok("POST", `/diagnoses/${id}/cancel`)).status, "cancelled");
  });

  test("cancelling a dead worker's run frees its reservation", async () => {
    const { id, calls } = await rig.start([held().reply]);
    const worker = hire();
    await until(() => calls.length);
    await worker.stop("SIGKILL");
    assert.ok((await api.ok("GET", "/budget")).reserved > 0);
    await api.ok("POST", `/diagnoses/${id}/cancel`);
    await assertAccountsBalance(api);
  });
}

describe("a diagnosis outlives its worker", { concurrency: 2 }, () => {
  for (const [protocol, server] of pairings) {
    describe(`${protocol}, under ${server}`, { concurrency: 1 }, () =>
      crashTests(protocol, server),
    );
  }
});
