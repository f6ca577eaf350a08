// The clock stepped, for Saferoom's processes and its web server alone.
import assert from "node:assert/strict";
import { after, before, it } from "node:test";

import { finished, runWhen } from "../support/diagnoses.js";
import { killAll, quickOrLong, soon, startSite, underBothServers } from "../support/faults-site.js";
import { Traffic } from "../support/faults-traffic.js";
import { send } from "../support/http.js";
import { answer, held, startModel } from "../support/model.js";
import { openProject } from "../support/ports.js";
import { isRunning, processesNamed } from "../support/processes.js";
import { until } from "../support/wait.js";

const HOUR = 3600;
// lighttpd restarts itself after a step of over half an hour, which would hide what is tested here.
const STEP = 1200;
const settings = { "errors.per_minute": 600, "diagnoses.retry_delay": "500 ms" };

underBothServers("A stepped clock", (server) => {
  let site, model, api;

  before(async () => {
    model = await startModel("openai");
    const all = { ...model.settings, ...settings, "diagnoses.daily_tokens": 1e9 };
    site = await startSite({ server, clock: true, env: model.env, settings: all });
    api = site.api;
  });
  after(() => Promise.all([site.stop(), model.close()]));

  async function startRun(replies) {
    const { ids } = await api.ok("POST", "/errors", { message: "checkout failed" });
    const { question, calls } = model.script(replies);
    return { calls, ...(await api.ok("POST", "/diagnoses", { error_id: ids[0], question })) };
  }

  async function servedProject() {
    const project = await openProject(api, { "index.html": "<h1>Hi</h1>", "a.png": "picture" });
    await project.serve({ wait_ms: 0 });
    return project;
  }

  /** lighttpd reads the clock only once a second. */
  async function stepAndWait(seconds) {
    site.stepClock(seconds);
    await until(async () => {
      const { date } = (await send("GET", `${site.app_origin}/healthz`)).headers;
      return Math.abs((Date.parse(date) - Date.now()) / 1000 - site.offsetSeconds) < STEP / 2;
    });
  }

  it("put forward, it ends the links whose time has passed, and no others", async () => {
    const project = await servedProject();
    const links = [await project.link({ ttl: 600 }), await project.link({ ttl: HOUR })];
    const status = async (link) =>
      (await send("GET", new URL("a.png", link.content_url).href)).status;
    const statuses = () => Promise.all(links.map(status));
    for (const link of links) await send("GET", link.content_url);
    assert.deepEqual(await statuses(), [200, 200]);
    await stepAndWait(STEP);
    assert.deepEqual(await statuses(), [403, 200]);

    await project.ok("DELETE", `/links/${links[1].id}`);
    await stepAndWait(-STEP);
    assert.equal(await status(links[1]), 403, "a revocation holds at any time");
  });

  it("put back, it draws out no wait", async () => {
    const project = await servedProject();
    const { next } = await project.events();
    const waiting = project.events(`since=${next}&wait_ms=1000&client=a`);
    await until(async () => (await project.ok("GET", "/ports/5173")).state === "loading");
    site.stepClock(-STEP);
    await soon(waiting, "a poll to end");
  });

  it("put back, it holds up no write to a preview, and keeps no host present", async () => {
    const project = await servedProject();
    await project.events("client=gone");
    const { previews } = await project.put("a.png", "another");
    site.stepClock(-STEP);
    await project.published(previews[0].rev);
    assert.equal((await soon(project.logs(), "the logs")).state, "no_viewer");
  });

  it("put back, it locks out no ingest key", async () => {
    const ingest = api.as((await api.ok("POST", "/keys", { role: "ingest" })).key);
    await ingest.ok("POST", "/errors", { message: "before" });
    site.stepClock(-STEP);
    await ingest.ok("POST", "/errors", { message: "after" });
  });

  for (const seconds of [STEP, -STEP]) {
    it(`a diagnosis goes on through a step of ${seconds} s`, async () => {
      const gate = held();
      const calling = await startRun([gate.reply]);
      const waiting = await startRun([{ status: 503 }, answer()]);
      await until(() => calling.calls.length && waiting.calls.length);
      await runWhen(api, waiting.id, (run) => run.phase === "waiting_to_retry" || run.finished_at);
      site.stepClock(seconds);
      assert.equal((await finished(api, waiting.id)).error, null);
      gate.release(answer());
      assert.equal((await finished(api, calling.id)).error, null);
    });
  }

  it("put back, it does not keep a dead worker's run from another", async () => {
    const { id, calls } = await startRun([held().reply]);
    await until(() => calls.length);
    await killAll([site.worker_pid]);
    site.stepClock(-STEP);
    assert.equal((await finished(api, id)).error.code, "ambiguous_step_outcome");
  });

  it("under load it loses nothing, and programs that die afterwards are replaced", async (t) => {
    const traffic = await new Traffic(site).start(t);
    for (const seconds of quickOrLong([2 * HOUR, -3 * HOUR], [5, -5, 90, -90, HOUR, -4 * HOUR])) {
      site.stepClock(seconds);
      await traffic.flows();
    }
    await traffic.pause();
    await killAll(processesNamed(site.pid, "saferoom-preview.fcgi"));
    // mod_fcgid clears away dead processes by the wall clock, or at a reload.
    if (server === "apache") {
      const former = processesNamed(site.pid, "saferoom-api.fcgi");
      process.kill(site.server_pid, "SIGUSR1");
      await until(() => !former.some(isRunning));
    }
    await traffic.start(t);
    await traffic.assertNothingIsLost(["deadline_exceeded", "model_rejected_request"]);
  });
});
