// What a person and an agent wait for through <saferoom-preview>, by delivery and size of app, on
// loopback. A stall is the longest that the embedding page's own thread was kept busy.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { browsers, launchBrowser } from "../support/browsers.js";
import { app, Rig, startSite } from "../support/embed.js";
import { until } from "../support/wait.js";
import { Inputs, SIZES, TENFOLD_LIMITS } from "./inputs.js";
import { TELL_LOAD, timeEdit, timeLoad } from "./live-app.js";
import { interleave, printTable, timed } from "./measure.js";

const FLOOD = `<script>onmessage = ({ data: { lines, last } }) => {
  for (let i = 0; i < lines; i++) console.log("line", i, { i });
  console.log(last);
}</script>`;
const NO_CLEANUP = { after() {} };
const SETTLED_MS = 1500;
const FILES_A_BATCH = 400;

/** Runs in the embedder's page. */
function watchStalls() {
  let last = performance.now();
  setInterval(() => {
    window.stall = Math.max(window.stall ?? 0, performance.now() - last);
    last = performance.now();
  }, 10);
}

async function serve(project, files) {
  const entries = Object.entries(files);
  while (entries.length) await project.write(Object.fromEntries(entries.splice(0, FILES_A_BATCH)));
  await project.serve({ "index.html": files["index.html"] + TELL_LOAD + FLOOD });
}

async function timeFlood(pane, project, lines) {
  const last = `the last line, at ${Date.now()}`;
  const flood = (element, order) =>
    element.shadowRoot.querySelector("iframe").contentWindow[0].postMessage(order, "*");
  const heard = async () => (await project.logs()).some(({ text }) => text === last);
  return timed(() => pane.evaluate(flood, { lines, last }).then(() => until(heard, { every: 10 })));
}

async function measure(rig, project, size, delivery) {
  const inputs = new Inputs(delivery + size.name);
  const embedder = await rig.open(NO_CLEANUP);
  const { page } = embedder;
  const { token } = await project.token();
  let pane;
  await page.evaluate(watchStalls);
  const first = await timeLoad(page, async () => {
    const startedAt = Date.now();
    pane = await embedder.mount(project, { token, delivery });
    return startedAt;
  });
  const leaf = `src/${size.files - 2}.js`;
  const run = async () => {
    const { status } = await project.ok("POST", "/run-js", { code: `import "./${leaf}"` });
    assert.equal(status, "ok");
  };
  const rounds = size.files > 1000 ? 1 : 3;
  const reload = () => timeEdit(page, project, { [leaf]: inputs.script(1000) });
  const reloads = await interleave({ reload }, rounds);
  await pane.reaches("ready");
  const runs = await interleave({ run: async () => ({ ms: await timed(run) }) }, rounds);
  await pane.press("Console");
  const flood = await timeFlood(pane, project, size.lines * 20);
  const stall = await page.evaluate(() => window.stall);
  await page.close();
  return {
    app: size.name,
    delivery,
    "first load, ms": first.ms,
    "reload, ms": reloads.reload.ms,
    "run_js, ms": runs.run.ms,
    "flood, lines": size.lines * 20,
    "until heard, ms": flood,
    "stall, ms": stall,
  };
}

/** From a serve of an endless loop until it is `hung`, and until the other preview runs again. */
async function measureHang(rig) {
  const { project, pane } = await rig.show(NO_CLEANUP, app("calm"));
  await sleep(SETTLED_MS);
  const hung = await timed(async () => {
    await project.serve(app("loop", "for (;;);"), 3000);
    await until(async () => (await project.state(3000)) === "hung");
  });
  const back = hung + (await timed(() => pane.reaches("ready")));
  return { "a loop beside another preview is hung, ms": hung, "the other is back, ms": back };
}

const [site, browser] = await Promise.all([
  startSite({ settings: TENFOLD_LIMITS }),
  launchBrowser(browsers[0]),
]);
const rig = new Rig(site, browser);
const rows = [];
for (const size of SIZES.filter(({ name }) => name.match(process.env.SIZES ?? ""))) {
  const project = rig.project();
  await serve(project, new Inputs(size.name).app({ ...size, bytes: size.bytes - 1000 }));
  for (const delivery of ["url", "sync"]) rows.push(await measure(rig, project, size, delivery));
}
printTable(rows);
printTable([await measureHang(rig)]);
await Promise.all([browser.close(), site.stop()]);
