// Endless loops: who is marked hung, who comes back, and what is never taken for one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { app, HEADING, inEachBrowser, Rig, startSite } from "../support/embed.js";
import { processesNamed, processTree } from "../support/processes.js";
import { until } from "../support/wait.js";

const LOOP = "for (;;);";
const LOOP_ONCE_LOADED = `onload = () => setTimeout(() => { ${LOOP} }, 100)`;
// After this long, a hang as another page starts makes that one the likely cause.
const SETTLE = "new Promise((resolve) => setTimeout(resolve, 1200))";
const LONGER_THAN_A_HANG_MS = 4000;

/** Stops processes that this test started for longer than a hang takes, and runs `meanwhile`. */
async function pause(pids, meanwhile) {
  const signalAll = (signal) => pids.forEach((pid) => tryToSignal(pid, signal));
  signalAll("SIGSTOP");
  try {
    await meanwhile?.();
    await sleep(LONGER_THAN_A_HANG_MS);
  } finally {
    signalAll("SIGCONT");
  }
}

function tryToSignal(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/** Waits until a preview that was caught is running again, never having been called hung. */
async function comesBack(pane, project, port) {
  await project.hears("Restarted", port);
  await pane.reaches("ready", 1);
  assert.equal(await pane.inApp(HEADING), "calm");
  assert.ok(!(await pane.states()).includes("hung"));
}

inEachBrowser("hangs", {}, (rig) => {
  test("a loop at start-up is hung, the page stays responsive, and a new rev runs", async (t) => {
    const { project, embedder, pane } = await rig.show(t, app("one"));
    await project.write(app("two", LOOP));
    // The loop never ends, so a page that it had frozen would never get this far.
    await pane.reaches("hung", 2);
    assert.deepEqual(await pane.frames(), []);
    assert.deepEqual(await pane.texts('[role="tab"]'), ["sandbox:5173/index.html hung"]);
    await until(async () => (await project.state()) === "hung");
    await pane.press("Send to agent");
    assert.equal((await embedder.fired("saferoom-send-to-agent"))[0].rev, 2);

    await pane.reaches("ready", await project.write(app("three")));
    assert.equal(await pane.inApp(HEADING), "three");
  });

  rig.slowTest("firefox", "a rev that comes during a loop is not blamed", async (t) => {
    const { project, pane } = await rig.show(t, app("one"));
    await pane.inApp(`setTimeout(() => { ${LOOP} }, 100)`);
    await pane.reaches("ready", await project.write(app("two")));
    assert.equal(await pane.inApp(HEADING), "two");
  });

  rig.slowTest("chromium", "of a page's previews, only the looping one is hung", async (t) => {
    const { project, embedder, pane } = await rig.show(t, app("calm"));
    const other = rig.project();
    await other.serve(app("calm"));
    const otherPane = await embedder.mount(other);
    await otherPane.reaches("ready", 1);
    await otherPane.inApp(SETTLE);

    await project.serve(app("loop", LOOP_ONCE_LOADED), 3000);
    await until(async () => (await project.state(3000)) === "hung");
    await comesBack(pane, project);
    await comesBack(otherPane, other);
    assert.deepEqual(await pane.texts(".state"), ["hung", "rev 1"]);
  });

  rig.slowestTest("a page that is slow to start, beside a new loop, is not hung", async (t) => {
    const project = rig.project();
    await project.serve(app("calm", "for (const end = Date.now() + 1800; Date.now() < end; );"));
    await project.serve(app("loop", LOOP_ONCE_LOADED), 8080);
    const pane = await (await rig.open(t)).mount(project);
    await until(async () => (await project.state(8080)) === "hung", { timeout: 60_000 });
    await pane.shows(".state", ["rev 1", "hung"]);
    assert.ok(!(await pane.states()).includes("hung"));
  });

  rig.slowestTest("a loop in one tab hangs no preview in another", async (t) => {
    const calm = await rig.show(t, app("calm"));
    const looping = await rig.show(t, app("one"));
    await looping.project.write(app("loop", LOOP_ONCE_LOADED));
    await looping.pane.reaches("hung", 2);
    await calm.pane.reaches("ready", await calm.project.write(app("later")));
    assert.equal(await calm.pane.inApp(HEADING), "later");
    assert.ok(!(await calm.pane.states()).includes("hung"));
  });

  rig.slowTest("chromium", "a loop that outlives its frame hangs no other", async (t) => {
    const { project, embedder, pane } = await rig.show(t, app("calm"));
    const other = rig.project();
    await other.serve(app("one"));
    const leaving = await embedder.mount(other);
    await leaving.reaches("ready", 1);
    await leaving.inApp(`setTimeout(() => { ${LOOP} }, 100)`);
    await sleep(500);
    await leaving.evaluate((element) => element.remove());
    await pane.reaches("ready", await project.write(app("later")));
    assert.ok(!(await pane.states()).includes("hung"));
  });

  test("a background tab, and a machine that wakes, are not hung", async (t) => {
    const { project, embedder, pane } = await rig.show(t, app("one"), {}, { tab: true });
    await pane.inApp('window.mark = "kept"');
    const front = await rig.open(t, { tab: true });
    await front.page.bringToFront();
    await until(() => embedder.page.evaluate(() => document.hidden));

    await pause(processTree(rig.browser.process().pid));
    assert.equal(await pane.inApp("mark"), "kept");
    await pane.reaches("ready", await project.write(app("two")));
    await until(async () => (await project.state()) === "ready");
    assert.deepEqual(await pane.states(), ["loading", "ready", "loading", "ready"]);
  });

  rig.slowTest("firefox", "a slow preview site is not a hang", async (t) => {
    const site = await startSite({ server: "lighttpd" });
    const { project, pane } = await new Rig(site, rig.browser).show(t, app("one"));
    t.after(site.stop);
    await pause(processesNamed(site.saferoom.pid, "saferoom-preview.fcgi"), async () => {
      await project.write(app("two"));
      await pane.reaches("loading", 1);
      assert.equal(await pane.inApp(HEADING), "one");
    });
    await pane.reaches("ready", 2);
    assert.deepEqual(await pane.states(), ["loading", "ready", "loading", "ready"]);
  });

  rig.slowestTest("subdomains keep previews apart in Chromium", async (t) => {
    const site = await startSite({ server: "lighttpd", settings: { preview_subdomains: true } });
    const { project, pane } = await new Rig(site, rig.browser).show(t, app("calm"), undefined, {
      host: "127.0.0.1",
      markup: '<meta name="preview-origin" content="">',
      frames: "http://*.localhost:*",
    });
    t.after(site.stop);
    await pane.inApp('window.mark = "kept"');
    await project.serve(app("loop", LOOP), 3000);
    await pane.shows(".state", ["hung", "rev 1"]);
    const hasOwnProcess = rig.name === "chromium";
    assert.equal(await pane.inApp("window.mark"), hasOwnProcess ? "kept" : undefined);
  });
});
